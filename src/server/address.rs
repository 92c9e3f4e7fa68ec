//! Bind addresses as a Kubebuilder manager writes them.

use std::str::FromStr;

/// `host:port`, `:port` for every interface, or `0` for off.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum BindAddress {
    Off,
    On { host: Option<String>, port: u16 },
}

impl FromStr for BindAddress {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const ADVICE: &str = "write :PORT, HOST:PORT, or 0 to turn it off";
        if matches!(text, "0" | "") {
            return Ok(Self::Off);
        }
        let (host, port) = text.rsplit_once(':').ok_or(ADVICE)?;
        let port = port.parse().map_err(|_| ADVICE)?;
        // An IPv6 address comes in brackets.
        let host = match host.trim_matches(['[', ']']) {
            "" => None,
            host => Some(host.to_owned()),
        };
        Ok(Self::On { host, port })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_kubebuilder_addresses() {
        let on = |host: Option<&str>, port| {
            Ok(BindAddress::On {
                host: host.map(Into::into),
                port,
            })
        };
        assert_eq!(":8081".parse(), on(None, 8081));
        assert_eq!("[::1]:80".parse(), on(Some("::1"), 80));
        assert_eq!("localhost:0".parse(), on(Some("localhost"), 0));
        assert_eq!("0".parse(), Ok(BindAddress::Off));
        assert!("8081".parse::<BindAddress>().is_err());
    }
}
