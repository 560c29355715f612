//! `cargo hipspv cache`.

use anyhow::{Context, Result};
use hipspv_build::tooling::CacheFolder;
use hipspv_terminal::HumanBytes;
use serde_json::json;

use crate::shell;

/// Show or empty the cache of compiled code
#[derive(clap::Args)]
pub(crate) struct Cache {
    #[command(subcommand)]
    action: Option<Action>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Remove every entry
    #[command(alias = "clear")]
    Clean,
    /// Remove the least recently used entries that are over HIPSPV_CACHE_SIZE
    Trim,
}

impl Cache {
    pub(crate) fn run(self) -> Result<()> {
        let cache = CacheFolder::from_env()?
            .context("there is no home folder to keep a cache in; set HIPSPV_CACHE_DIR")?;
        if let Some(action) = self.action {
            let before = cache.usage().bytes;
            cache.shrink_to(match action {
                Action::Clean => 0,
                Action::Trim => cache.limit,
            })?;
            let freed = before.saturating_sub(cache.usage().bytes);
            shell::status("Removed", HumanBytes(freed));
        }

        let (usage, CacheFolder { path, limit }) = (cache.usage(), cache);
        let (entries, size) = (usage.entries, usage.bytes);
        if self.json {
            let report = json!({ "path": path, "entries": entries, "size": size, "limit": limit });
            return shell::print_json(&report);
        }
        let (size, limit) = (HumanBytes(size), HumanBytes(limit));
        shell::print(format!("{path}: {entries} entries, {size} of {limit}\n"))
    }
}
