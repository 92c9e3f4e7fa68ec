//! The built binary, driven as users drive it: over HTTPS, through a real API server, and from
//! the command line. One test binary, as linking is slow.

mod kustomize;
mod lab;

mod admission;
mod advice;
mod apps;
mod apps_start;
mod calendars;
mod chaos;
mod check;
mod check_cluster;
mod commands;
mod connection;
mod controller;
mod examples;
mod faults;
mod files;
mod fleet;
mod health;
mod holds;
mod install;
mod offline;
mod overrides;
mod project;
mod repository;
mod restore;
mod rotation;
mod routine_writes;
mod server;
mod standalone;
mod start_check;
mod status;
mod takeover;
mod templates;
mod tenants;
mod upgrade;
mod vanishing;
mod zones;
