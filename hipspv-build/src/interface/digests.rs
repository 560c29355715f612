//! Tells whether two sources make the same kernel of one header.

use std::collections::HashMap;

use blake3::{Hash, Hasher};

use super::clang::sys::*;
use super::clang::{Cursor, File};
use super::{linking, names};

/// The digest of a declaration that cannot tell two sources apart.
const NOTHING: Hash = Hash::from_bytes([0; 32]);

/// The digests of one source's files and declarations, each worked out once.
#[derive(Default)]
pub(super) struct Digests<'u> {
    files: HashMap<File<'u>, Hash>,
    declarations: HashMap<usize, Hash>,
}

impl<'u> Digests<'u> {
    /// A digest of the file that defines `kernel`, of its body after macro expansion, and of the
    /// user's declarations that it leads to, which each source may have its own of.
    pub(super) fn kernel(&mut self, kernel: Cursor<'u>) -> String {
        let mut hasher = Hasher::new();
        if let Some(file) = kernel.file() {
            let known = self.files.entry(file);
            let digest = known.or_insert_with(|| blake3::hash(file.contents()));
            hasher.update(digest.as_bytes());
        }
        hasher.update(self.declaration(kernel).as_bytes());
        hasher.finalize().to_hex()[..16].to_owned()
    }

    fn declaration(&mut self, declaration: Cursor<'u>) -> Hash {
        let identity = declaration.identity();
        if let Some(digest) = self.declarations.get(&identity) {
            return *digest;
        }
        // A function may lead back to itself.
        self.declarations.insert(identity, NOTHING);
        let digest = self.compute(declaration);
        self.declarations.insert(identity, digest);
        digest
    }

    fn compute(&mut self, declaration: Cursor<'u>) -> Hash {
        let text = match declaration.kind() {
            _ if !declaration.is_users() => return NOTHING,
            CXCursor_EnumConstantDecl => {
                return blake3::hash(&declaration.signed_value().to_le_bytes());
            }
            CXCursor_VarDecl if declaration.linkage() != CXLinkage_NoLinkage => {
                declaration.printed()
            }
            // What stands before the body depends on how the source asks for an instance.
            _ if linking::is_function(declaration) => {
                let mut printed = declaration.printed();
                printed.split_off(printed.find('{').unwrap_or(0))
            }
            CXCursor_TypedefDecl | CXCursor_TypeAliasDecl | CXCursor_FieldDecl => {
                return blake3::hash(names::of_type(declaration.ty()).as_bytes());
            }
            _ => return NOTHING,
        };
        let mut hasher = Hasher::new();
        hasher.update(text.as_bytes());
        for used in declaration.references() {
            let used = used.definition().unwrap_or(used);
            hasher.update(self.declaration(used).as_bytes());
        }
        hasher.finalize()
    }
}
