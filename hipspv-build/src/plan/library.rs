//! The plan of a whole library: images, bundles, bindings and the archive.

use camino::Utf8PathBuf;
use hipspv_format::bundle;
use hipspv_format::target::Target;

use super::command::Command;
use super::image::Image;
use super::pipeline;
use super::planner::Planner;
use super::step::{Stage, Step};
use super::task::{Bind, BoundModule, BoundSource, Task, Text};
use super::unit::{PlannedModule, Unit};
use crate::library::Products;
use crate::view::View;

impl Planner<'_> {
    /// Plans all that follows the reading of the sources. `libraries` is the bitcode of the
    /// device libraries.
    pub(crate) fn library(
        &mut self,
        units: &[Unit],
        libraries: &[(Target, Utf8PathBuf)],
    ) -> Products {
        let modules = PlannedModule::all(self.settings, units);
        Products {
            bindings: self.bindings(&modules),
            bundles: modules
                .iter()
                .map(|module| self.bundle(module, libraries))
                .collect(),
            archive: self.archive(&modules),
        }
    }

    fn bundle(
        &mut self,
        module: &PlannedModule,
        libraries: &[(Target, Utf8PathBuf)],
    ) -> Utf8PathBuf {
        let mut images = Vec::new();
        for compiler in &self.toolchain.compilers {
            let libraries = libraries
                .iter()
                .filter(|(target, _)| *target == compiler.target);
            let view = View::Device(compiler.target.clone());
            let passes = module
                .units
                .iter()
                .map(|unit| self.pass(unit, &view))
                .collect();
            let image = Image {
                settings: self.settings,
                module,
                compiler,
                view,
                passes,
                libraries: libraries.map(|(_, path)| path.clone()).collect(),
            };
            let file = pipeline::recipe(&compiler.pipeline).image(&mut self.plan, &image);
            images.push((Text(compiler.target.clone()), file));
        }
        let mut inputs: Vec<_> = images.iter().map(|(_, path)| path.clone()).collect();
        let compressed = self.compress(module, &images);
        inputs.extend(compressed.clone());
        let task = Task::Bundle {
            images,
            compressed,
            output: module.bundle.clone(),
        };
        self.add(Step::new(Stage::Bundle, module.label, task, &module.bundle).inputs(inputs))
    }

    fn compress(
        &mut self,
        module: &PlannedModule,
        images: &[(Text<Target>, Utf8PathBuf)],
    ) -> Option<Utf8PathBuf> {
        let ids: Vec<_> = images
            .iter()
            .map(|(target, _)| target.0.bundle_id())
            .collect();
        let output = module.file(&View::Host, "compressed");
        // The type only says that the images are not to be parsed.
        let mut command = Command::new(self.toolchain.bundler.as_ref()?)
            .args([
                "-type=bc",
                "-compress",
                &format!("-bundle-align={}", bundle::ALIGNMENT),
            ])
            .arg(format!("-targets={}", ids.join(",")))
            .args(images.iter().map(|(_, path)| format!("-input={path}")))
            .arg(format!("-output={output}"));
        // Runtimes older than the compiler misread its newer format.
        command.env.push(("COMPRESSED_BUNDLE_FORMAT_VERSION", "2"));
        let step = Step::new(Stage::Bundle, module.label, command, &output);
        Some(self.add(step.inputs(images.iter().map(|(_, path)| path))))
    }

    fn bindings(&mut self, modules: &[PlannedModule]) -> Utf8PathBuf {
        let settings = self.settings;
        let source = |unit: &Unit| BoundSource {
            label: unit.source.label.clone(),
            internal_suffix: if settings.rdc {
                unit.internal_suffix()
            } else {
                String::new()
            },
            views: unit
                .views
                .iter()
                .map(|view| (Text(view.clone()), unit.interface(view)))
                .collect(),
        };
        let module = |module: &PlannedModule| BoundModule {
            label: module.label.to_owned(),
            wrapper_symbol: module.symbols().wrapper(),
            sources: module.units.iter().map(source).collect(),
        };
        let output = settings.bindings_file();
        let task = Task::Bind(Bind {
            name: settings.context.name.clone(),
            host: Text(settings.context.host.clone()),
            symbol_prefix: settings.symbol_prefix(),
            renames: settings.renames.clone(),
            modules: modules.iter().map(module).collect(),
            output: output.clone(),
        });
        let units = modules.iter().flat_map(|module| module.units);
        let interfaces = units.flat_map(|unit| unit.views.iter().map(|view| unit.interface(view)));
        let step = Step::new(Stage::Bind, &settings.context.name, task, &output);
        // It is quick, and its errors are worth having before all the rest has been compiled.
        self.add(Step {
            weight: u64::MAX,
            ..step.inputs(interfaces)
        })
    }

    fn archive(&mut self, modules: &[PlannedModule]) -> Utf8PathBuf {
        let objects = self.host_code(modules);
        let output = self.settings.archive_file();
        let task = Task::Archive {
            host: Text(self.settings.context.host.clone()),
            modules: modules
                .iter()
                .map(|module| (module.cuid.clone(), module.bundle.clone()))
                .collect(),
            objects: objects.clone(),
            output: output.clone(),
        };
        let step = Step::new(Stage::Archive, &self.settings.context.name, task, &output);
        let bundles = modules.iter().map(|module| &module.bundle);
        self.add(step.inputs(bundles).inputs(objects))
    }
}
