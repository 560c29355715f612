//! Chooses, downloads and links packages with rattler.

use std::path::Path;

use hipspv_terminal::{self as terminal, HumanBytes};
use rattler::install::{IndicatifReporter, Installer};
use rattler::package_cache::PackageCache;
use rattler_conda_types::{
    Channel, ChannelConfig, MatchSpec, Matches, ParseStrictness, RepoDataRecord,
};
use rattler_repodata_gateway::Gateway;
use rattler_solve::{SolverImpl, SolverTask, resolvo};
use rattler_virtual_packages::{VirtualPackageOverrides, VirtualPackages};
use tokio::runtime::Runtime;

use crate::client::client;
use crate::{Packages, Platform, Result};

const CHANNEL: &str = "conda-forge";

/// One installation: first [`solve`](Self::solve), then [`install`](Self::install).
pub(crate) struct Transaction {
    platform: Platform,
    runtime: Runtime,
    client: reqwest::Client,
    channel: Channel,
    index: Gateway,
    downloads: PackageCache,
}

impl Transaction {
    /// The index and the packages are downloaded to `scratch`.
    pub(crate) fn new(platform: Platform, scratch: &Path) -> Result<Self> {
        let client = client()?;
        let downloads = PackageCache::new(scratch.join("packages"));
        let index = Gateway::builder()
            .with_client(client.clone())
            .with_cache_dir(scratch.join("index"))
            .with_package_cache(downloads.clone())
            .finish();
        let config = ChannelConfig::default_with_root_dir(scratch.to_owned());
        Ok(Self {
            platform,
            runtime: Runtime::new()?,
            client,
            channel: Channel::from_name(CHANNEL, &config),
            index,
            downloads,
        })
    }

    /// Chooses builds of `packages`, and of all that they need, that work together.
    pub(crate) fn solve(&self, packages: Packages) -> Result<Vec<RepoDataRecord>> {
        terminal::status("Resolving", format!("packages from {CHANNEL}"));
        let spinner = terminal::spinner("reading the package index");
        let mut specs = parse(packages.required)?;
        let optional = parse(packages.where_available)?;
        let portable = parse(packages.portable)?;

        let wanted = [&specs[..], &optional].concat();
        let mut builds = self.search(vec![self.platform, Platform::NoArch], wanted, true)?;
        for spec in optional {
            if builds.iter().any(|build| spec.matches(build)) {
                specs.push(spec);
            } else {
                let warning = format!("there is no {spec} for {}", self.platform);
                spinner.suspend(|| terminal::warn(warning));
            }
        }
        for mut build in self.search(vec![Platform::Linux64], portable.clone(), false)? {
            build.package_record.depends.clear();
            builds.push(build);
        }
        specs.extend(portable);

        let machine = VirtualPackages::detect(&VirtualPackageOverrides::from_env(), None)?;
        let solution = resolvo::Solver.solve(SolverTask {
            specs,
            virtual_packages: machine.into_generic_virtual_packages().collect(),
            ..SolverTask::from_iter([&builds])
        })?;
        Ok(solution.records)
    }

    /// Every build for `platforms` that matches one of `specs`.
    fn search(
        &self,
        platforms: Vec<Platform>,
        specs: Vec<MatchSpec>,
        with_dependencies: bool,
    ) -> Result<Vec<RepoDataRecord>> {
        let query = self.index.query([self.channel.clone()], platforms, specs);
        let query = query.recursive(with_dependencies).into_future();
        let found = self.runtime.block_on(query).map_err(Box::new)?;
        Ok(found.repodata.iter().flatten().cloned().collect())
    }

    /// Downloads `builds`, and links their files into `prefix`.
    pub(crate) fn install(self, builds: Vec<RepoDataRecord>, prefix: &Path) -> Result<()> {
        let sizes = builds.iter().filter_map(|build| build.package_record.size);
        let (count, size) = (builds.len(), HumanBytes(sizes.sum()));
        terminal::status("Installing", format!("{count} packages ({size})"));

        let reporter = IndicatifReporter::builder()
            .with_multi_progress(terminal::progress_bars())
            .clear_when_done(true)
            .finish();
        let installation = Installer::new()
            .with_target_platform(self.platform)
            .with_download_client(self.client)
            .with_package_cache(self.downloads)
            .with_max_concurrent_requests(8)
            .with_reporter(reporter)
            .install(prefix, builds);
        self.runtime.block_on(installation).map_err(Box::new)?;
        Ok(())
    }
}

fn parse(specs: &[&str]) -> Result<Vec<MatchSpec>> {
    specs
        .iter()
        .map(|spec| Ok(MatchSpec::from_str(spec, ParseStrictness::Lenient)?))
        .collect()
}
