//! Gives each item its Rust path. No name depends on the order of items or sources.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::item::{Item, Namespace};
use super::merge::Merged;
use super::share::{self, Entry};
use super::words::{self, Style};
use super::{Error, Library, symbol};

/// An item and its place in the bindings.
pub(super) struct Placed<'a> {
    pub entry: Entry<'a>,
    pub modules: Vec<String>,
    pub identifier: String,
    is_overloaded: bool,
    is_renamed: bool,
}

/// What the bindings hold.
pub(super) struct Contents<'a> {
    pub sources: &'a [Merged<'a>],
    /// In the order of their paths.
    pub items: Vec<Placed<'a>>,
    /// The C++ name of each item that is left out, and why.
    pub omissions: BTreeSet<(String, &'a str)>,
}

pub(super) fn items<'a>(
    library: &Library<'_>,
    sources: &'a [Merged<'a>],
) -> Result<Contents<'a>, Error> {
    let long_size = if library.host.clang_triple().contains("windows") {
        4
    } else {
        8
    };
    let mut items = place(share::entries(sources), sources, Style::Short { long_size });
    let mut renames = Renames::new(library.renames)?;
    for index in collisions(&items).into_iter().flatten() {
        items[index].spell(Style::Exact);
    }
    let mut rename = |item: &mut Placed<'_>| renames.apply(item, sources[item.entry.source].path);
    items.iter_mut().for_each(&mut rename);
    // Template instances that still have the same name get further words from their symbols. If
    // that does not tell them apart either, they get a digest.
    for distinction in [symbol::missing_words, |it: &str, _: &str| {
        vec![symbol::digest(it)]
    }] {
        for (index, symbol) in alike_instances(&items) {
            let item = &mut items[index];
            let extra = distinction(symbol, &item.entry.item.signature());
            let name = [vec![words::bare(&item.identifier).to_owned()], extra];
            item.set_name(&name.concat().join("_"));
            rename(item);
        }
    }
    renames.finish()?;

    let varying = sources.iter().flat_map(|source| &source.varying);
    let varying = varying.map(|name| (name.to_string(), "it depends on the target"));
    let mut omissions: BTreeSet<_> = varying.collect();
    let mut hidden = HashSet::new();
    for group in collisions(&items) {
        // A constant or typedef whose name clashes is left out, because it may only be in a header
        // by chance and should not stop the build.
        let gives_way = |index: &usize| {
            let item = &items[*index];
            matches!(item.entry.item, Item::Constant(_) | Item::Alias(_)) && !item.is_renamed
        };
        let (minor, major): (Vec<_>, Vec<_>) = group.into_iter().partition(gives_way);
        hidden.extend(minor);
        if major.len() > 1 {
            return Err(clash(major.iter().map(|index| &items[*index]), sources));
        }
    }
    let mut indices = 0..;
    items.retain(|placed| {
        let is_hidden = indices.next().is_some_and(|index| hidden.contains(&index));
        let item = placed.entry.item;
        let reason = item
            .obstacle()
            .or(is_hidden.then_some("another item has its Rust name"));
        omissions.extend(reason.map(|reason| (item.signature(), reason)));
        reason.is_none()
    });
    items.sort_by(|a, b| a.sort_key().cmp(&b.sort_key()));
    check_modules(&items, sources)?;
    Ok(Contents {
        sources,
        items,
        omissions,
    })
}

fn place<'a>(entries: Vec<Entry<'a>>, sources: &[Merged<'_>], style: Style) -> Vec<Placed<'a>> {
    let source_modules = source_modules(sources);
    let overload_set =
        |entry: &Entry<'a>| (entry.is_scoped.then_some(entry.source), entry.item.name());
    let mut signatures: HashMap<_, HashSet<_>> = HashMap::new();
    for entry in &entries {
        if let Item::Kernel(kernel, _) = entry.item {
            signatures
                .entry(overload_set(entry))
                .or_default()
                .insert(&kernel.signature);
        }
    }
    let place = |entry: &Entry<'a>| {
        let scope = entry.is_scoped.then(|| &source_modules[entry.source]);
        let modules = scope.into_iter().chain(&entry.item.name().namespace);
        let mut placed = Placed {
            entry: *entry,
            modules: modules.map(|it| words::type_identifier(it)).collect(),
            identifier: String::new(),
            is_overloaded: signatures
                .get(&overload_set(entry))
                .is_some_and(|it| it.len() > 1),
            is_renamed: false,
        };
        placed.spell(style);
        placed
    };
    entries.iter().map(place).collect()
}

/// A module name for each source: its stem, or its whole path where stems are equal.
fn source_modules(sources: &[Merged<'_>]) -> Vec<String> {
    fn stem(path: &str) -> &str {
        let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
        name.split('.').next().unwrap_or(name)
    }
    let mut counts: HashMap<&str, usize> = HashMap::new();
    for source in sources {
        *counts.entry(stem(source.path)).or_default() += 1;
    }
    let name = |source: &Merged<'_>| match counts[stem(source.path)] {
        1 => stem(source.path).to_owned(),
        _ => source.path.to_owned(),
    };
    sources.iter().map(name).collect()
}

impl Placed<'_> {
    /// The path from the top of the bindings.
    pub(super) fn path(&self) -> String {
        let segments = self.modules.iter().chain([&self.identifier]);
        segments.map(String::as_str).collect::<Vec<_>>().join("::")
    }

    fn sort_key(&self) -> (&[String], &str, Namespace) {
        (
            &self.modules,
            &self.identifier,
            self.entry.item.namespaces()[0],
        )
    }

    fn spell(&mut self, style: Style) {
        let signature = match self.entry.item {
            Item::Kernel(kernel, _) if self.is_overloaded => &kernel.signature[..],
            _ => &[],
        };
        self.set_name(&words::join(
            &self.entry.item.name().local,
            signature,
            style,
        ));
    }

    fn set_name(&mut self, word: &str) {
        self.identifier = match self.entry.item.namespaces()[0] {
            Namespace::Types => words::type_identifier(word),
            Namespace::Values => words::identifier(word),
        };
    }
}

/// The indices of each set of items that have one Rust path.
fn collisions(items: &[Placed<'_>]) -> Vec<Vec<usize>> {
    let mut groups: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    let usable = items
        .iter()
        .enumerate()
        .filter(|(_, it)| it.entry.item.obstacle().is_none());
    for (index, item) in usable {
        for namespace in item.entry.item.namespaces() {
            let key = (&item.identifier, &item.modules, namespace);
            groups.entry(key).or_default().push(index);
        }
    }
    groups
        .into_values()
        .filter(|group| group.len() > 1)
        .collect()
}

/// The index and symbol of each kernel whose Rust path clashes, but only with other instances of
/// the same template.
fn alike_instances<'a>(items: &[Placed<'a>]) -> Vec<(usize, &'a str)> {
    let instance = |index: usize| match items[index].entry.item {
        Item::Kernel(kernel, _) if !items[index].is_renamed => {
            let (template, _) = kernel.name.local.split_once('<')?;
            Some((template, (index, kernel.symbol.as_str())))
        }
        _ => None,
    };
    let instances = |group: Vec<usize>| {
        let instances = group.into_iter().map(instance);
        let (templates, kernels): (HashSet<_>, Vec<_>) = instances.collect::<Option<_>>()?;
        (templates.len() == 1).then_some(kernels)
    };
    let groups = collisions(items).into_iter();
    groups.filter_map(instances).flatten().collect()
}

/// Checks that no module has the name of a type, since Rust keeps both in one namespace.
fn check_modules(items: &[Placed<'_>], sources: &[Merged<'_>]) -> Result<(), Error> {
    let mut modules = HashMap::new();
    for item in items {
        for (depth, module) in item.modules.iter().enumerate() {
            modules
                .entry((&item.modules[..depth], module))
                .or_insert(item);
        }
    }
    for item in items
        .iter()
        .filter(|it| it.entry.item.namespaces()[0] == Namespace::Types)
    {
        if let Some(member) = modules.get(&(&item.modules[..], &item.identifier)) {
            return Err(clash([item, member].into_iter(), sources));
        }
    }
    Ok(())
}

fn clash<'p, 'a: 'p>(items: impl Iterator<Item = &'p Placed<'a>>, sources: &[Merged<'_>]) -> Error {
    let items: Vec<_> = items.collect();
    let describe = |item: &&Placed<'_>| {
        format!(
            "{}:{}",
            sources[item.entry.source].path,
            item.entry.item.signature()
        )
    };
    Error::Clash {
        name: items[0].path(),
        items: items.iter().map(describe).collect(),
    }
}

/// The user's choices of names, by C++ name without spaces.
struct Renames<'a> {
    choices: HashMap<String, (&'a str, &'a str)>,
    unused: BTreeSet<&'a str>,
}

impl<'a> Renames<'a> {
    fn new(renames: &'a BTreeMap<String, String>) -> Result<Self, Error> {
        if let Some(name) = renames
            .values()
            .find(|it| !words::is_identifier(words::bare(it)))
        {
            return Err(Error::InvalidRename(name.clone()));
        }
        let choice =
            |(old, new): (&'a String, &'a String)| (old.replace(' ', ""), (&**old, &**new));
        Ok(Self {
            choices: renames.iter().map(choice).collect(),
            unused: renames.keys().map(String::as_str).collect(),
        })
    }

    /// Renames `placed` by the most specific choice that matches it.
    fn apply(&mut self, placed: &mut Placed<'_>, path: &str) {
        if self.choices.is_empty() {
            return;
        }
        let (signature, name) = (placed.entry.item.signature(), placed.entry.item.name());
        let keys = [
            format!("{path}:{signature}"),
            format!("{path}:{name}"),
            signature,
            name.to_string(),
            placed.path().replace("r#", ""),
        ];
        let choice = keys
            .iter()
            .find_map(|key| self.choices.get(&key.replace(' ', "")));
        if let Some((old, new)) = choice {
            self.unused.remove(old);
            placed.set_name(words::bare(new));
            placed.is_renamed = true;
        }
    }

    fn finish(self) -> Result<(), Error> {
        let unused = self.unused.first();
        unused.map_or(Ok(()), |name| Err(Error::UnknownRename((*name).to_owned())))
    }
}
