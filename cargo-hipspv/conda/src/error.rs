//! What can go wrong.

use std::io;
use std::path::PathBuf;

use hipspv_format::home::HOME_VARIABLE;
use rattler::install::InstallerError;
use rattler_conda_types::ParseMatchSpecError;
use rattler_repodata_gateway::GatewayError;
use rattler_solve::SolveError;
use rattler_virtual_packages::DetectVirtualPackageError;

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why packages were not installed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant has its message")]
pub enum Error {
    #[error("there is no home folder: set {HOME_VARIABLE}")]
    NoHome,
    #[error("cannot lock {0}")]
    Lock(PathBuf, #[source] io::Error),
    #[error("{0} holds files that hipspv did not install; move them, or set {HOME_VARIABLE}")]
    Occupied(PathBuf),
    #[error("cannot install into {0}")]
    Install(PathBuf, #[source] Box<Self>),

    #[error("conda-forge has nothing for this platform")]
    Platform,
    #[error("cannot read the package index; behind a proxy, set HTTPS_PROXY")]
    Index(#[from] Box<GatewayError>),
    #[error(transparent)]
    Client(#[from] reqwest::Error),
    #[error(transparent)]
    Spec(#[from] ParseMatchSpecError),
    #[error(transparent)]
    Machine(#[from] DetectVirtualPackageError),
    #[error(transparent)]
    Solve(#[from] SolveError),
    #[error(transparent)]
    Link(#[from] Box<InstallerError>),
    #[error(transparent)]
    Io(#[from] io::Error),
}
