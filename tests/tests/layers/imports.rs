//! Which files of a crate name things in which others.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use camino::Utf8Path;
use proc_macro2::{TokenStream, TokenTree};

/// The files that each file imports from, by their module paths. A name that is imported through a
/// re-export counts for the file that defines it.
pub(crate) type Graph = BTreeMap<String, BTreeSet<String>>;

/// The paths that each file spells, by the file's module path.
#[derive(Default)]
pub(crate) struct Sources(BTreeMap<String, Vec<Mention>>);

struct Mention {
    /// The module that it stands in, which may be an inline one.
    scope: Vec<String>,
    path: Vec<String>,
    is_use: bool,
}

impl Sources {
    /// Reads a crate's `src` folder, but for its unit tests.
    pub(crate) fn read(folder: &Utf8Path) -> Self {
        let mut sources = Self::default();
        sources.add_folder(folder, "crate");
        sources
    }

    pub(crate) fn graph(&self) -> Graph {
        let imports = |(file, mentions): (&String, &Vec<Mention>)| {
            let homes = mentions
                .iter()
                .filter_map(|it| self.home(&self.absolute(it)?));
            (file.clone(), homes.filter(|home| home != file).collect())
        };
        self.0.iter().map(imports).collect()
    }

    fn add_folder(&mut self, folder: &Utf8Path, module: &str) {
        for entry in folder.read_dir_utf8().unwrap() {
            let path = entry.unwrap().into_path();
            let module = match path.file_stem().unwrap() {
                "tests" => continue,
                "lib" | "mod" => module.to_owned(),
                name => format!("{module}::{name}"),
            };
            if path.is_dir() {
                self.add_folder(&path, &module);
            } else if path.extension() == Some("rs") {
                self.add_file(&module, &fs::read_to_string(path).unwrap());
            }
        }
    }

    fn add_file(&mut self, module: &str, text: &str) {
        let scope = Vec::from_iter(module.split("::").map(str::to_owned));
        let mentions = self.0.entry(module.to_owned()).or_default();
        scan(text.parse().unwrap(), &scope, &[], false, mentions);
    }

    /// The path from the crate's root, unless it leads out of the crate or to a local name.
    fn absolute(&self, Mention { scope, path, .. }: &Mention) -> Option<Vec<String>> {
        let climbs = path.iter().take_while(|name| *name == "super").count();
        let start = match path[0].as_str() {
            "crate" => &[],
            "self" | "super" => &scope[..scope.len().checked_sub(climbs)?],
            child
                if self
                    .0
                    .contains_key(&format!("{}::{child}", scope.join("::"))) =>
            {
                &scope[..]
            }
            _ => return None,
        };
        let rest = path[climbs..].iter().filter(|name| *name != "self");
        Some(start.iter().chain(rest).cloned().collect())
    }

    /// The file that defines what `path` names.
    fn home(&self, path: &[String]) -> Option<String> {
        let is_file = |&length: &usize| self.0.contains_key(&path[..length].join("::"));
        let (file, rest) = path.split_at((1..=path.len()).rfind(is_file)?);
        let file = file.join("::");
        let mut uses = self.0[&file].iter().filter(|it| it.is_use);
        match uses.find(|it| it.path.last() == rest.first() && it.scope.join("::") == file) {
            // A macro may import from the very file that defines it.
            Some(import) if import.path != path => {
                self.home(&[&self.absolute(import)?, &rest[1..]].concat())
            }
            _ => Some(file),
        }
    }
}

impl<'a> FromIterator<(&'a str, &'a str)> for Sources {
    fn from_iter<I: IntoIterator<Item = (&'a str, &'a str)>>(files: I) -> Self {
        let mut sources = Self::default();
        for (module, text) in files {
            sources.add_file(module, text);
        }
        sources
    }
}

/// Collects the paths of two or more names in `tokens`. In a `use` group they start with `prefix`.
fn scan(
    tokens: TokenStream,
    scope: &[String],
    prefix: &[String],
    in_use: bool,
    found: &mut Vec<Mention>,
) {
    let tokens = Vec::from_iter(tokens);
    let word = |index: usize| match tokens.get(index) {
        Some(TokenTree::Ident(name)) => name.to_string(),
        Some(TokenTree::Punct(mark)) => mark.to_string(),
        _ => String::new(),
    };
    let (mut path, mut is_use) = (prefix.to_vec(), in_use);
    for (index, token) in tokens.iter().enumerate() {
        let back = |steps| word(index.wrapping_sub(steps));
        let goes_on = word(index + 1) == ":" && word(index + 2) == ":";
        match token {
            TokenTree::Group(_) if back(2) == "mod" && back(1) == "tests" => {}
            TokenTree::Group(body) if back(2) == "mod" => {
                let inner = [scope, &[back(1)]].concat();
                scan(body.stream(), &inner, &[], false, found);
            }
            TokenTree::Group(group) => scan(group.stream(), scope, &path, is_use, found),
            // This is a visibility, which imports nothing.
            TokenTree::Ident(name) if name == "in" && index == 0 => return,
            TokenTree::Ident(name) if name == "use" => is_use = true,
            TokenTree::Ident(_) if back(1) == "as" && is_use => {}
            TokenTree::Ident(name) if name == "as" => {}
            TokenTree::Punct(mark) if mark.as_char() == ':' => continue,
            TokenTree::Punct(mark) if mark.as_char() == ';' => is_use = in_use,
            TokenTree::Ident(name) if goes_on => {
                path.push(name.to_string());
                continue;
            }
            _ if !path.is_empty()
                && (matches!(token, TokenTree::Ident(_)) || word(index) == "*") =>
            {
                path.push(word(index));
                let scope = scope.to_vec();
                found.push(Mention {
                    scope,
                    path,
                    is_use,
                });
            }
            _ => {}
        }
        path = prefix.to_vec();
    }
}
