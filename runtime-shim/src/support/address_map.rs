//! An ordered map from addresses.

use std::collections::BTreeMap;

/// Values by address. They are kept outside the tree so that all maps share one instance of
/// `BTreeMap`'s code, which every user would otherwise compile once for each type of value.
pub(crate) struct AddressMap<T> {
    positions: BTreeMap<usize, usize>,
    entries: Vec<(usize, T)>,
}

impl<T> AddressMap<T> {
    pub(crate) const fn new() -> Self {
        Self {
            positions: BTreeMap::new(),
            entries: Vec::new(),
        }
    }

    pub(crate) fn get(&self, address: usize) -> Option<&T> {
        Some(&self.entries[*self.positions.get(&address)?].1)
    }

    pub(crate) fn get_mut(&mut self, address: usize) -> Option<&mut T> {
        Some(&mut self.entries[*self.positions.get(&address)?].1)
    }

    /// The entry with the highest address that is not above `limit`.
    pub(crate) fn last_up_to(&self, limit: usize) -> Option<&(usize, T)> {
        Some(&self.entries[*self.positions.range(..=limit).next_back()?.1])
    }

    /// Every entry, in no particular order.
    pub(crate) fn entries(&self) -> &[(usize, T)] {
        &self.entries
    }

    pub(crate) fn insert(&mut self, address: usize, value: T) {
        if let Some(old) = self.get_mut(address) {
            *old = value;
        } else {
            self.positions.insert(address, self.entries.len());
            self.entries.push((address, value));
        }
    }

    pub(crate) fn remove(&mut self, address: usize) -> Option<T> {
        let position = self.positions.remove(&address)?;
        let (_, value) = self.entries.swap_remove(position);
        if let Some(&(moved, _)) = self.entries.get(position) {
            self.positions.insert(moved, position);
        }
        Some(value)
    }
}

impl<T> Default for AddressMap<T> {
    fn default() -> Self {
        Self::new()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_a_plain_tree() {
        let (mut map, mut tree) = (AddressMap::new(), BTreeMap::new());
        for step in 0..2000 {
            let address = step * step % 61;
            if step % 3 == 0 {
                assert_eq!(map.remove(address), tree.remove(&address));
            } else {
                map.insert(address, step);
                tree.insert(address, step);
            }
            let probe = step % 67;
            let below = tree
                .range(..=probe)
                .next_back()
                .map(|(&at, &value)| (at, value));
            assert_eq!(map.last_up_to(probe), below.as_ref());
            assert_eq!(map.get(probe), tree.get(&probe));
            assert_eq!(map.entries().len(), tree.len());
        }
    }
}
