//! The flags that speak to clang's driver of a whole build, and so stand for settings of ours.

use hipspv_format::target::Target;

use super::flags::grouped;
use super::targets::{self, TargetError};
use super::xarch;

/// What a `hipcc` command line says through those flags.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct DriverFlags {
    edits: Vec<Edit>,
    /// Whether AMD's triple is named, which by itself names no processor.
    pub(super) names_amd: bool,
    pub(super) rdc: Option<bool>,
    pub(super) compress: Option<bool>,
}

/// A change to the list of targets.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Edit {
    Add(String),
    Remove(String),
    /// Removes every target that `--offload-arch` can name.
    Reset,
}

/// A list of targets after the flags have changed it.
#[derive(Debug, Default)]
pub(super) struct Edited {
    pub(super) names: Vec<String>,
    /// The targets that were taken out, which `native` and the default must not bring back.
    pub(super) removed: Vec<Target>,
}

impl DriverFlags {
    /// Takes those flags out of `arguments`: each compile of ours is for one target alone.
    pub(super) fn take(arguments: &mut Vec<String>) -> Self {
        let mut taken = Self::default();
        let is_taken = |flag: &&[String]| match flag {
            [flag] => taken.note(flag),
            // With two triples, this is how clang is told which one a processor is for.
            [scope, flag] => scope.starts_with(xarch::START) && taken.note(flag),
            _ => false,
        };
        let (_, kept): (Vec<_>, Vec<_>) = grouped(arguments).partition(is_taken);
        *arguments = kept.concat();
        taken
    }

    /// Notes what `flag` says, and returns whether it is one of ours.
    fn note(&mut self, flag: &str) -> bool {
        let (name, list) = flag.split_once('=').unwrap_or((flag, ""));
        let values = list.split(',').map(str::to_owned);
        match name {
            "--offload-arch" | "--cuda-gpu-arch" | "--amdgpu-target" => {
                self.edits.extend(values.map(Edit::Add));
            }
            "--no-offload-arch" | "--no-cuda-gpu-arch" => {
                self.edits.extend(values.map(|value| match value.as_str() {
                    "all" => Edit::Reset,
                    _ => Edit::Remove(value),
                }));
            }
            "--offload-targets" | "--offload" => values.for_each(|it| self.note_triple(it)),
            "-fgpu-rdc" => self.rdc = Some(true),
            "-fno-gpu-rdc" => self.rdc = Some(false),
            "--offload-compress" => self.compress = Some(true),
            "--no-offload-compress" => self.compress = Some(false),
            // These choose how the driver would link, and the plan does that itself.
            "--offload-new-driver" | "--no-offload-new-driver" | "-foffload-lto" => {}
            _ => return false,
        }
        true
    }

    fn note_triple(&mut self, triple: String) {
        let target = match triple.as_str() {
            "amdgcn-amd-amdhsa" => {
                self.names_amd = true;
                return;
            }
            "spirv64-amd-amdhsa" => Target::AmdSpirv.to_string(),
            _ if triple.starts_with("spirv64") => Target::Spirv.to_string(),
            _ => triple,
        };
        self.edits.push(Edit::Add(target));
    }

    /// The flags that take a named target out, alone.
    pub(super) fn removals(&self) -> Self {
        let edits = self.edits.iter().filter(|it| matches!(it, Edit::Remove(_)));
        Self {
            edits: edits.cloned().collect(),
            ..Self::default()
        }
    }

    /// Applies the flags, in their order, to the targets that the settings name.
    pub(super) fn edit(&self, names: &[String]) -> Result<Edited, TargetError> {
        let mut edited = Edited {
            names: names.to_vec(),
            removed: Vec::new(),
        };
        for edit in &self.edits {
            match edit {
                Edit::Add(name) => edited.names.push(name.clone()),
                Edit::Remove(name) => edited.remove(name)?,
                Edit::Reset => edited.reset()?,
            }
        }
        Ok(edited)
    }
}

impl Edited {
    fn remove(&mut self, name: &str) -> Result<(), TargetError> {
        let gone = targets::parse_lists(&[name.to_owned()])?;
        let mut list = targets::parse_lists(&self.names)?;
        // `portable` stays a word, so that an older compiler may still leave out a part of it.
        let is_portable = !list.from_portable.is_empty() && !gone.named.contains(&Target::Spirv);
        if is_portable {
            list.named = &list.named - &list.from_portable;
        }
        let kept = list.named.difference(&gone.named).map(Target::to_string);
        let native = (list.native && !gone.native).then(|| "native".to_owned());
        let portable = is_portable.then(|| "portable".to_owned());
        self.names = kept.chain(native).chain(portable).collect();
        self.removed.extend(gone.named);
        Ok(())
    }

    /// Takes out every AMD target.
    fn reset(&mut self) -> Result<(), TargetError> {
        let list = targets::parse_lists(&self.names)?;
        self.names = Vec::from_iter(list.named.get(&Target::Spirv).map(Target::to_string));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(line: &str) -> Vec<String> {
        line.split_whitespace().map(str::to_owned).collect()
    }

    #[test]
    fn the_last_flag_wins_and_others_stay() {
        let mut flags = split("-fgpu-rdc -Wall --offload-compress -Xclang -fgpu-rdc -fno-gpu-rdc");
        let taken = DriverFlags::take(&mut flags);
        assert_eq!((taken.rdc, taken.compress), (Some(false), Some(true)));
        assert_eq!(flags, split("-Wall -Xclang -fgpu-rdc"));
    }

    #[test]
    fn flags_change_the_targets_of_the_settings() {
        for (flags, expected) in [
            ("--no-offload-arch=gfx90a", "spirv64 native"),
            ("--no-offload-arch=gfx90a:xnack+,native", "spirv64 gfx90a"),
            (
                "--no-offload-arch=all --offload-arch=gfx90a:xnack+",
                "spirv64 gfx90a:xnack+",
            ),
        ] {
            let taken = DriverFlags::take(&mut split(flags));
            let edited = taken.edit(&["gfx90a;spirv64;native".to_owned()]).unwrap();
            assert_eq!(edited.names, split(expected), "{flags}");
        }
    }
}
