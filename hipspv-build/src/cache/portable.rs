//! Replaces the checkout's own folders with markers in keys and entries, so that other checkouts
//! can use the same entries.

use camino::Utf8Path;

/// Folders, each with the marker that stands for it. A marker cannot occur in a real path, because
/// it has a control character and we refuse paths that have one.
pub(super) struct Anchors(Vec<(String, String)>);

impl Anchors {
    pub(super) fn new(folders: &[&Utf8Path]) -> Self {
        let marked = folders.iter().enumerate();
        let mut anchors: Vec<_> = marked
            .map(|(index, folder)| (folder.to_string(), format!("\u{1}{index}\u{2}")))
            .collect();
        // Longer paths go first, so that a folder is replaced before any folder that contains it.
        anchors.sort_by_key(|(folder, _)| std::cmp::Reverse(folder.len()));
        Self(anchors)
    }

    /// The folders whose paths occur in `text`.
    pub(super) fn named_in(&self, text: &str) -> impl Iterator<Item = &str> {
        let folders = self.0.iter().map(|(folder, _)| folder.as_str());
        folders.filter(move |folder| text.contains(folder))
    }

    pub(super) fn portable(&self, text: &str) -> String {
        let replace = |text: String, (folder, marker): &(String, String)| {
            if text.contains(folder) {
                text.replace(folder, marker)
            } else {
                text
            }
        };
        self.0.iter().fold(text.to_owned(), replace)
    }

    pub(super) fn local(&self, text: &str) -> String {
        let replace = |text: String, (folder, marker): &(String, String)| {
            if text.contains(marker) {
                text.replace(marker, folder)
            } else {
                text
            }
        };
        self.0.iter().fold(text.to_owned(), replace)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_move_to_another_checkout() {
        let here = Anchors::new(&["/a".into(), "/a/target/out".into()]);
        let there = Anchors::new(&["/b".into(), "/tmp/out".into()]);
        let portable = here.portable("/a/k.hip -o /a/target/out/k.o -I/usr/include");
        assert_eq!(
            there.local(&portable),
            "/b/k.hip -o /tmp/out/k.o -I/usr/include"
        );
    }
}
