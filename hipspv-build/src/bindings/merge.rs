//! Checks that all the views of a source agree, and makes one list of items from them.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use super::compare::{self, Difference};
use super::item::{Bounds, Item};
use super::{Error, Source};
use crate::interface::{Definition, Image, Interface, Kernel, Name, Shape, Type};
use crate::view::View;

/// What a source offers on all its targets together.
pub(super) struct Merged<'a> {
    pub path: &'a str,
    pub internal_suffix: &'a str,
    /// The index of its module in the library.
    pub module: usize,
    pub items: Vec<Item<'a>>,
    /// The types that kernels and device variables use, whose pointers are device pointers.
    pub device_types: HashSet<&'a Name>,
    /// The constants, aliases and enums that are left out because they depend on the target.
    pub varying: Vec<&'a Name>,
    /// The records whose default value depends on the target.
    varying_defaults: HashSet<&'a Name>,
}

type Seen<'a> = (&'a View, &'a Interface);

pub(super) fn views<'a>(source: &'a Source<'a>, module: usize) -> Result<Merged<'a>, Error> {
    let views = source
        .views
        .iter()
        .map(|(view, interface)| (view, *interface));
    let (hosts, devices): (Vec<Seen<'a>>, _) = views.partition(|(view, _)| **view == View::Host);
    // Without host code, how the host would lay a type out does not matter.
    let host = hosts.first().copied().filter(|(_, it)| it.has_host_code);
    let mut merged = Merged {
        path: source.path,
        internal_suffix: source.internal_suffix,
        module,
        items: Vec::new(),
        device_types: HashSet::new(),
        varying: Vec::new(),
        varying_defaults: HashSet::new(),
    };
    merged.add_kernels(&devices)?;
    merged.add_variables(&devices)?;
    let mut definitions = merged.device_definitions(&devices, host)?;

    if let Some((_, interface)) = host.or(devices.first().copied()) {
        let functions = interface.functions.iter().map(Item::Function);
        let mentions = functions.clone().flat_map(Item::mentions).collect();
        merged.items.extend(functions);
        for definition in reachable(mentions, &by_name(interface)) {
            definitions.entry(&definition.name).or_insert(definition);
        }
    }
    let all: Vec<_> = devices.into_iter().chain(host).collect();
    for definition in all.iter().flat_map(|(_, interface)| &interface.definitions) {
        let chosen = definitions.get(&definition.name);
        if chosen.is_some_and(|chosen| chosen.default() != definition.default()) {
            merged.varying_defaults.insert(&definition.name);
        }
    }
    merged.add_incidental(&all, definitions);
    Ok(merged)
}

impl<'a> Merged<'a> {
    /// The default value of `record`, if it has one that is the same on every target.
    pub(super) fn default_of(&self, record: &'a Definition) -> Option<&'a Image> {
        let is_fixed = !self.varying_defaults.contains(&record.name);
        record.default().filter(|_| is_fixed)
    }

    fn add_kernels(&mut self, devices: &[Seen<'a>]) -> Result<(), Error> {
        let mut by_symbol: HashMap<&str, (usize, &View, &Kernel)> = HashMap::new();
        for (view, interface) in devices {
            // A kernel whose parameters depend on the target has another symbol on each.
            let symbols: HashSet<&str> = interface.kernels.iter().map(|it| &*it.symbol).collect();
            let mut missing: Vec<_> = by_symbol.values().copied().collect();
            missing.retain(|(_, _, kernel)| !symbols.contains(&*kernel.symbol));
            missing.sort_by_key(|(index, ..)| *index);
            let missing: HashMap<_, _> = missing.into_iter().map(|it| (&it.2.name, it)).collect();

            for kernel in &interface.kernels {
                let own = Bounds::of(kernel, view);
                let known = by_symbol.get(&*kernel.symbol).or(missing.get(&kernel.name));
                let Some(&(index, first_view, first)) = known else {
                    by_symbol.insert(&kernel.symbol, (self.items.len(), view, kernel));
                    self.items.push(Item::Kernel(kernel, own));
                    continue;
                };
                self.check(compare::kernels([first, kernel]), [first_view, view])?;
                if let Item::Kernel(_, bounds) = &mut self.items[index] {
                    *bounds = bounds.and(own);
                }
            }
        }
        Ok(())
    }

    fn add_variables(&mut self, devices: &[Seen<'a>]) -> Result<(), Error> {
        let mut known = HashMap::new();
        for (view, interface) in devices {
            for variable in &interface.variables {
                match known.entry(&variable.symbol) {
                    Entry::Vacant(entry) => {
                        entry.insert((*view, variable));
                        self.items.push(Item::Variable(variable));
                    }
                    Entry::Occupied(entry) => {
                        let (first_view, first) = *entry.get();
                        self.check(compare::variables([first, variable]), [first_view, view])?;
                    }
                }
            }
        }
        Ok(())
    }

    /// The types that the kernels and variables use, which every view must lay out alike.
    fn device_definitions(
        &mut self,
        devices: &[Seen<'a>],
        host: Option<Seen<'a>>,
    ) -> Result<HashMap<&'a Name, &'a Definition>, Error> {
        let roots: Vec<_> = self.items.iter().flat_map(|item| item.mentions()).collect();
        let mut known: HashMap<&Name, (&View, &Definition)> = HashMap::new();
        for (view, interface) in devices.iter().chain(&host) {
            let mut definitions = reachable(roots.clone(), &by_name(interface));
            // If a type differs, so does every type that contains it. The error should name the
            // innermost one.
            definitions.reverse();
            definitions.sort_by_key(|definition| definition.size);
            for definition in definitions {
                let (first_view, first) =
                    *known.entry(&definition.name).or_insert((view, definition));
                self.check(
                    compare::definitions([first, definition]),
                    [first_view, view],
                )?;
            }
        }
        self.device_types = known.keys().copied().collect();
        Ok(known
            .into_iter()
            .map(|(name, (_, it))| (name, it))
            .collect())
    }

    /// Adds `definitions`, and the enums, constants and aliases on which the views agree.
    fn add_incidental(
        &mut self,
        views: &[Seen<'a>],
        mut definitions: HashMap<&'a Name, &'a Definition>,
    ) {
        let interfaces = || views.iter().map(|(_, interface)| *interface);
        let enums = interfaces().flat_map(|it| &it.definitions);
        let enums = enums.filter(|it| matches!(it.shape, Shape::Enum(..)));
        let enums = enums.filter(|it| !definitions.contains_key(&it.name));
        let enums = self.agreed(enums.map(|it| (&it.name, it)));
        definitions.extend(enums.into_iter().map(|it| (&it.name, it)));

        let constants = interfaces().flat_map(|it| &it.constants);
        let constants = self.agreed(constants.map(|it| (&it.name, it)));
        // A pointer may be the host's or the device's, so an alias of one has no single meaning.
        let aliases = interfaces()
            .flat_map(|it| &it.aliases)
            .filter(|it| is_data(&it.ty));
        let aliases = self.agreed(aliases.map(|it| (&it.name, it)));
        let items = constants.into_iter().map(Item::Constant);
        let items = items.chain(aliases.into_iter().map(Item::Alias));
        let is_defined = |name: &&Name| definitions.contains_key(name);
        self.items
            .extend(items.filter(|item| item.mentions().iter().all(is_defined)));
        self.items
            .extend(definitions.into_values().map(Item::Definition));
    }

    /// Keeps one item of each name. A name whose items differ between views is left out.
    fn agreed<T: PartialEq>(
        &mut self,
        items: impl Iterator<Item = (&'a Name, &'a T)>,
    ) -> Vec<&'a T> {
        let mut known = HashMap::new();
        for (name, item) in items {
            let first = known.entry(name).or_insert(Some(item));
            if first.take_if(|first| *first != item).is_some() {
                self.varying.push(name);
            }
        }
        known.into_values().flatten().collect()
    }

    fn check(&self, difference: Option<Difference>, views: [&View; 2]) -> Result<(), Error> {
        let Some(Difference { subject, sides }) = difference else {
            return Ok(());
        };
        Err(Error::Mismatch {
            source: self.path.to_owned(),
            subject,
            sides: [0, 1].map(|side| match views[side] {
                View::Device(target) => format!("{} on {target}", sides[side]),
                View::Host => format!("{} on the host", sides[side]),
            }),
        })
    }
}

fn is_data(ty: &Type) -> bool {
    match ty {
        Type::Void | Type::Pointer { .. } | Type::Callback(_) => false,
        Type::Array(element, _) => is_data(element),
        _ => true,
    }
}

fn by_name(interface: &Interface) -> HashMap<&Name, &Definition> {
    interface
        .definitions
        .iter()
        .map(|it| (&it.name, it))
        .collect()
}

/// The definitions of `names`, and of every type that they lead to.
fn reachable<'a>(
    mut names: Vec<&'a Name>,
    definitions: &HashMap<&Name, &'a Definition>,
) -> Vec<&'a Definition> {
    let (mut seen, mut found) = (HashSet::new(), Vec::new());
    while let Some(name) = names.pop() {
        if let Some(definition) = definitions.get(name).filter(|_| seen.insert(name)) {
            found.push(*definition);
            names.extend(Item::Definition(definition).mentions());
        }
    }
    found
}
