//! What every layer needs of the process and its threads. Nothing here knows about devices.

mod address_map;
pub(crate) mod exit;
pub(crate) mod fork;
mod ledger;
mod quarantine;
mod setting;
mod sync;
mod text;

pub(crate) use self::address_map::AddressMap;
pub(crate) use self::ledger::Ledger;
pub(crate) use self::quarantine::Quarantine;
pub(crate) use self::setting::setting;
pub(crate) use self::sync::{Lazy, List, lock, poll};
pub(crate) use self::text::{c_name, c_string};
