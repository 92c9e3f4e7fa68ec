//! The `cronwarden` command.

fn main() -> std::process::ExitCode {
    cronwarden::main()
}
