//! Compiles an adapter into a shared library that `--plugin` loads.

use std::{
    env, fs, io,
    path::{self, Path, PathBuf},
};

use super::{
    library::PLUGIN_ENTRY_POINT,
    shipped::{SHIPPED, Shipped},
};
use crate::{
    catalog::{BackendSpec, Installed, Package},
    codegen::{self, COMMON_FLAGS, Compilation, CompileError, Identity, Product},
    expression::Program,
};

/// Why a plugin was not built.
#[derive(Debug, thiserror::Error)]
pub(crate) enum BuildError {
    /// The adapter is neither a file nor a built-in's name, or its library is not installed.
    #[error("{0}")]
    Adapter(String),
    /// The system would give the plugin this program's copy of a shared library.
    #[error(
        "this program links {1}, which would take the place of {0}: install that one as a \
         static library"
    )]
    Shadowed(String, String),
    /// The compiler failed.
    #[error(transparent)]
    Compile(#[from] CompileError),
    /// A file could not be written.
    #[error("cannot write the plugin, or its generated sources")]
    Io(#[from] io::Error),
}

/// What to build a plugin from.
#[derive(Debug)]
pub(crate) struct PluginSource<'a> {
    /// A header that defines `Adapter`, or the name of a native backend.
    pub adapter: &'a Path,
    /// The new backend's name.
    pub name: &'a str,
    /// The C++ compiler.
    pub compiler: &'a str,
    /// Its flags, in place of the usual ones.
    pub flags: Option<Vec<String>>,
    /// Whether the compiler sees that the two bounds of a point are the same.
    pub visible_points: bool,
    /// The expressions that get fused kernels.
    pub programs: Vec<&'a Program>,
}

impl PluginSource<'_> {
    /// Writes the plugin to `output`.
    pub(crate) fn build(&self, output: &Path) -> Result<(), BuildError> {
        let folder = tempfile::tempdir()?;
        let [standard, usual @ ..] = COMMON_FLAGS.map(String::from);
        let mut flags = Vec::new();
        let mut adapter = self.adapter.to_owned();
        let mut installed = None;
        if let Some((library, package, backend)) = find_native(self.adapter) {
            installed = Some(find_installed(library, package)?);
            adapter = folder.path().join(&library.spec.adapter);
            fs::write(&adapter, library.adapter)?;
            flags.extend_from_slice(&backend.flags);
            flags.push(standard);
        } else if !adapter.is_file() {
            let message = format!(
                "{} is neither a file nor the name of a native backend",
                adapter.display()
            );
            return Err(BuildError::Adapter(message));
        }
        flags.extend_from_slice(self.flags.as_deref().unwrap_or(&usual));
        if self.visible_points {
            flags.push("-DIB_VISIBLE_POINTS".into());
        }

        let identity = Identity {
            entry_point: PLUGIN_ENTRY_POINT,
            name: self.name,
            version: installed
                .as_ref()
                .map_or("", |installed| &installed.version),
            flags: &flags.join(" "),
        };
        let source = folder.path().join("kernels.cpp");
        let kernels = codegen::kernels(self.programs.iter().copied());
        fs::write(&source, codegen::translation_unit(&identity, &kernels))?;
        codegen::write_headers(folder.path())?;

        // Beside its place, which it takes only when it is whole: a linker that fails deletes its
        // output.
        let staging =
            tempfile::tempdir_in(path::absolute(output)?.parent().unwrap_or(Path::new(".")))?;
        let staged = staging
            .path()
            .join(output.file_name().unwrap_or("plugin".as_ref()));
        let compilation = Compilation {
            compiler: Path::new(self.compiler),
            source: &source,
            adapter: &adapter,
            installed: installed.as_ref(),
            flags: &flags,
            product: Product::Plugin,
            output: &staged,
        };
        compilation.run()?;
        Ok(fs::rename(staged, output)?)
    }
}

/// The C or C++ backend with this name.
fn find_native(name: &Path) -> Option<(&'static Shipped, &'static Package, &'static BackendSpec)> {
    SHIPPED.iter().find_map(|library| {
        let backend = library
            .spec
            .backends
            .iter()
            .find(|backend| Path::new(&backend.name) == name)?;
        Some((library, library.spec.package.as_ref()?, backend))
    })
}

fn find_installed(
    Shipped { spec, .. }: &Shipped,
    package: &Package,
) -> Result<Installed, BuildError> {
    let Some(installed) =
        Installed::find(&spec.name, package, None).map_err(BuildError::Adapter)?
    else {
        return Err(BuildError::Adapter(format!(
            "{} is not installed: {}",
            spec.name, spec.advice
        )));
    };
    if let Some(archive) = &installed.archive {
        check_not_shadowed(archive)?;
    }
    Ok(installed)
}

/// Whether `file` is empty, or is a binary that names the entry point of a plugin.
pub(crate) fn may_replace(file: &Path) -> io::Result<bool> {
    let bytes = if file.is_file() {
        fs::read(file)?
    } else {
        return Ok(false);
    };
    let symbol = [PLUGIN_ENTRY_POINT.as_bytes(), b"\0"].concat();
    Ok(bytes.is_empty() || memchr::memmem::find(&bytes, &symbol).is_some())
}

/// A process has only one shared library of a name.
fn check_not_shadowed(library: &Path) -> Result<(), BuildError> {
    let is_rival = |ours: &PathBuf| {
        ours.file_name() == library.file_name() && fs::read(ours).ok() != fs::read(library).ok()
    };
    match env::split_paths(env!("INTERVALBENCH_SHARED_LIBRARIES")).find(is_rival) {
        Some(ours) => Err(BuildError::Shadowed(
            library.display().to_string(),
            ours.display().to_string(),
        )),
        None => Ok(()),
    }
}
