//! The HTTP client.

use std::time::Duration;

/// How long a server may stay silent.
const PATIENCE: Duration = Duration::from_secs(120);

/// A client that trusts the system's certificates and follows its proxy settings.
pub(crate) fn client() -> reqwest::Result<reqwest::Client> {
    // This fails only if a provider is already installed.
    #[cfg(not(any(windows, target_os = "macos")))]
    #[allow(deprecated, reason = "ring builds in seconds, and aws-lc in minutes")]
    let _ = rustls::crypto::ring::default_provider().install_default();

    reqwest::Client::builder()
        .user_agent(concat!("cargo-hipspv/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(PATIENCE)
        .read_timeout(PATIENCE)
        .build()
}
