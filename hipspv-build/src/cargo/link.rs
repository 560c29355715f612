//! Tells cargo to link a library into the crate, along with the libraries that its host code needs.

use std::fs::{self, File};
use std::io::Write;

use crate::Error;
use crate::files::At;
use crate::library::Library;
use crate::library::Link;
use crate::settings::{Context, Settings};

pub(super) fn directives(settings: &Settings, library: &Library) -> Result<Vec<String>, Error> {
    let Context {
        name,
        out_dir,
        host,
        ..
    } = &settings.context;
    // The linker searches the folders of every crate, and many crates call their library `kernels`,
    // so the name is made unique.
    let link_name = format!("{name}-{}", settings.id());
    let archive = out_dir.join(host.archive_file_name(&link_name));
    fs::rename(&library.products.archive, &archive).at(&archive)?;

    let mut directives = vec![format!("rustc-link-search=native={out_dir}")];
    let mut libraries = vec![("static", link_name.clone())];
    for link in &library.links {
        libraries.push(match link {
            Link::System(name) => ("dylib", name.clone()),
            Link::Shared { name, folder } => {
                directives.push(format!("rustc-link-search=native={folder}"));
                if !host.is_windows() {
                    directives.push(format!("rustc-link-arg=-Wl,-rpath,{folder}"));
                }
                ("dylib", name.clone())
            }
            // The archive is copied, because searching its folder would also show the linker other
            // libraries, such as another GCC's libgcc.
            Link::Static(path) => {
                let name = format!("{link_name}-{}", libraries.len());
                fs::copy(path, out_dir.join(host.archive_file_name(&name))).at(path)?;
                ("static", name)
            }
        });
    }

    // If a package has a library, cargo applies `rustc-link-lib` to that alone. A binary or a test
    // in the package may include the bindings too, so they get `#[link]` attributes as well.
    let mut attributes = String::new();
    for (kind, name) in libraries {
        directives.push(format!("rustc-link-lib={kind}={name}"));
        attributes += &format!("\n#[link(name = {name:?}, kind = {kind:?})]");
    }
    attributes += "\nunsafe extern \"C\" {}\n";
    let bindings = &library.products.bindings;
    let file = File::options().append(true).open(bindings);
    file.and_then(|mut file| file.write_all(attributes.as_bytes()))
        .at(bindings)?;
    Ok(directives)
}
