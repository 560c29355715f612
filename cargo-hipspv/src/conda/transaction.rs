//! Chooses, downloads and links packages with rattler.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use indicatif::{HumanBytes, MultiProgress, ProgressDrawTarget};
use rattler::install::{IndicatifReporter, Installer};
use rattler::package_cache::PackageCache;
use rattler_conda_types::{
    Channel, ChannelConfig, MatchSpec, Matches, ParseStrictness, RepoDataRecord, Subdir,
};
use rattler_repodata_gateway::Gateway;
use rattler_solve::{SolverImpl, SolverTask, resolvo};
use rattler_virtual_packages::{VirtualPackageOverrides, VirtualPackages};
use tokio::runtime::Runtime;

use super::Packages;
use crate::shell;

const CHANNEL: &str = "conda-forge";

/// How long a server may stay silent.
const PATIENCE: Duration = Duration::from_secs(120);

/// A set of packages that work together, ready to be downloaded.
pub(super) struct Transaction {
    runtime: Runtime,
    client: reqwest::Client,
    downloads: PackageCache,
    records: Vec<RepoDataRecord>,
}

impl Transaction {
    /// Chooses versions for this machine. Downloads are kept in `scratch`.
    pub(super) fn solve(packages: Packages, scratch: &Path) -> Result<Self> {
        shell::status("Resolving", format!("packages from {CHANNEL}"));
        let spinner = shell::spinner("reading the package index");
        let platform = Subdir::current().context("conda-forge has nothing for this platform")?;
        let (runtime, client) = (Runtime::new()?, client()?);
        let downloads = PackageCache::new(scratch.join("packages"));
        let (mut specs, optional) = (parse(packages.required)?, parse(packages.where_available)?);

        let channel = Channel::from_name(
            CHANNEL,
            &ChannelConfig::default_with_root_dir(scratch.to_owned()),
        );
        let query = Gateway::builder()
            .with_client(client.clone())
            .with_cache_dir(scratch.join("index"))
            .with_package_cache(downloads.clone())
            .finish()
            .query(
                [channel],
                [platform, Subdir::NoArch],
                specs.iter().chain(&optional).cloned(),
            )
            .recursive(true);
        let index = runtime
            .block_on(query.into_future())
            .context("cannot read the package index; behind a proxy, set HTTPS_PROXY")?
            .repodata;

        for spec in optional {
            if index.iter().flatten().any(|record| spec.matches(record)) {
                specs.push(spec);
            } else {
                spinner.suspend(|| shell::warn(format!("there is no {spec} for {platform}")));
            }
        }
        let machine = VirtualPackages::detect(&VirtualPackageOverrides::from_env(), None)?;
        let solution = resolvo::Solver.solve(SolverTask {
            specs,
            virtual_packages: machine.into_generic_virtual_packages().collect(),
            ..SolverTask::from_iter(&index)
        })?;
        Ok(Self {
            runtime,
            client,
            downloads,
            records: solution.records,
        })
    }

    pub(super) fn install(self, prefix: &Path) -> Result<()> {
        let sizes = self.records.iter().filter_map(|r| r.package_record.size);
        let (count, size) = (self.records.len(), HumanBytes(sizes.sum()));
        shell::status("Installing", format!("{count} packages ({size})"));

        let bars = MultiProgress::new();
        if shell::options().quiet {
            bars.set_draw_target(ProgressDrawTarget::hidden());
        }
        let reporter = IndicatifReporter::builder()
            .with_multi_progress(bars)
            .clear_when_done(true)
            .finish();
        let installer = Installer::new()
            .with_download_client(self.client)
            .with_package_cache(self.downloads)
            .with_max_concurrent_requests(8)
            .with_reporter(reporter);
        self.runtime
            .block_on(installer.install(prefix, self.records))?;
        Ok(())
    }
}

fn parse(specs: &[&str]) -> Result<Vec<MatchSpec>> {
    specs
        .iter()
        .map(|spec| Ok(MatchSpec::from_str(spec, ParseStrictness::Lenient)?))
        .collect()
}

/// A client that trusts the system's certificates and follows its proxy settings.
fn client() -> Result<reqwest::Client> {
    // This fails only if a provider is already installed.
    #[cfg(not(any(windows, target_os = "macos")))]
    #[allow(deprecated, reason = "ring builds in seconds, and aws-lc in minutes")]
    let _ = rustls::crypto::ring::default_provider().install_default();

    let user_agent = concat!(env!("CARGO_PKG_NAME"), "/", env!("CARGO_PKG_VERSION"));
    Ok(reqwest::Client::builder()
        .user_agent(user_agent)
        .connect_timeout(PATIENCE)
        .read_timeout(PATIENCE)
        .build()?)
}
