//! Decides which items of different sources are one and the same.
//!
//! Sources that include the same header agree on its items, so each item appears once. C++ also
//! lets sources give one name different meanings. Each meaning then goes in a Rust module named
//! after its source.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::compare;
use super::item::Item;
use super::merge::Merged;
use crate::interface::{Definition, Name};

/// An item of the library.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub item: Item<'a>,
    /// The index of the source that it comes from.
    pub source: usize,
    /// Whether it goes in the module of its source.
    pub is_scoped: bool,
}

/// Every item of `sources`, once.
pub(super) fn entries<'a>(sources: &[Merged<'a>]) -> Vec<Entry<'a>> {
    let mut groups: BTreeMap<_, Vec<Entry<'a>>> = BTreeMap::new();
    for (source, merged) in sources.iter().enumerate() {
        for &item in &merged.items {
            let key = (item.name(), item.namespaces()[0]);
            let is_scoped = false;
            groups.entry(key).or_default().push(Entry {
                item,
                source,
                is_scoped,
            });
        }
    }
    let disputed = disputed_types(groups.values(), sources);
    let mut entries = Vec::new();
    for mut group in groups.into_values() {
        if has_several_sources(&group) {
            let identities = |entry: &Entry<'a>| identity(entry, sources, &disputed);
            let (mut seen, mut distinct) = (HashSet::new(), group.clone());
            distinct.retain(|entry| seen.insert(identities(entry)));
            if has_several_sources(&distinct) {
                distinct.retain(|entry| !is_private(entry.item));
                group.retain(|entry| is_private(entry.item));
                group.iter_mut().for_each(|entry| entry.is_scoped = true);
                group.append(&mut distinct);
            } else {
                group = distinct;
            }
        }
        entries.append(&mut group);
    }
    entries
}

fn has_several_sources(group: &[Entry<'_>]) -> bool {
    let mut usable = group.iter().filter(|entry| entry.item.obstacle().is_none());
    let first = usable.next();
    first.is_some_and(|first| usable.any(|entry| entry.source != first.source))
}

/// Whether another source may use the item's name for something else.
fn is_private(item: Item<'_>) -> bool {
    match item {
        Item::Kernel(kernel, _) => kernel.is_internal || kernel.name.local.ends_with('>'),
        Item::Function(_) => false,
        _ => true,
    }
}

/// A key that is equal for two items of the same name only if they are interchangeable.
fn identity(entry: &Entry<'_>, sources: &[Merged<'_>], disputed: &HashSet<&Name>) -> String {
    let unique = || format!("source {} {}", entry.source, entry.item.signature());
    match entry.item {
        item if item.mentions().iter().any(|name| disputed.contains(name)) => unique(),
        Item::Definition(definition) if disputed.contains(&definition.name) => unique(),
        Item::Definition(_) => String::new(),
        Item::Kernel(kernel, _) => format!("{} {}", kernel.symbol, kernel.digest),
        // Each module has its own copy of a variable.
        Item::Variable(_) => format!("module {}", sources[entry.source].module),
        Item::Function(_) => unique(),
        Item::Constant(constant) => format!("{:?}", constant.value),
        Item::Alias(alias) => format!("{:?}", alias.ty),
    }
}

/// The names of the types that sources define differently, and of the types that mention those.
fn disputed_types<'a, 'g>(
    groups: impl Iterator<Item = &'g Vec<Entry<'a>>>,
    sources: &[Merged<'a>],
) -> HashSet<&'a Name>
where
    'a: 'g,
{
    let mut pending = Vec::new();
    let mut users: HashMap<&Name, Vec<&Name>> = HashMap::new();
    for group in groups.filter(|group| group.len() > 1) {
        let definition = |entry: &Entry<'a>| match entry.item {
            Item::Definition(it) => Some((it, sources[entry.source].default_of(it))),
            _ => None,
        };
        let definitions: Vec<_> = group.iter().filter_map(definition).collect();
        let Some(&(first, default)) = definitions.first() else {
            continue;
        };
        let differs = |&(other, its_default): &(&Definition, _)| {
            compare::definitions([first, other]).is_some() || its_default != default
        };
        if definitions.len() < group.len() || definitions.iter().any(differs) {
            pending.push(&first.name);
        }
        for mention in Item::Definition(first).mentions() {
            users.entry(mention).or_default().push(&first.name);
        }
    }
    let mut disputed = HashSet::new();
    while let Some(name) = pending.pop() {
        disputed.insert(name);
        pending.extend(users.remove(name).unwrap_or_default());
    }
    disputed
}
