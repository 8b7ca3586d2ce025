//! Compiles an adapter into a shared library that `--plugin` loads.

use std::{
    env, fs, io,
    path::{self, Path, PathBuf},
    process::Command,
};

use super::{
    codegen::{self, Identity},
    installed::Installed,
    table::{COMMON_FLAGS, NATIVES},
};
use crate::{backends::library::PLUGIN_ENTRY_POINT, expression::Program};

/// Why a plugin was not built.
#[derive(Debug, thiserror::Error)]
pub enum BuildError {
    /// The adapter is neither a file nor a built-in's name, or its library is not installed.
    #[error("{0}")]
    Adapter(String),
    /// The system would give the plugin this program's copy of a shared library.
    #[error("this program links {1}, which would take the place of {0}: install that one as a static library")]
    Shadowed(String, String),
    /// The compiler cannot be run.
    #[error("cannot run the compiler `{0}`: {1}")]
    Compiler(String, io::Error),
    /// The compiler refused the adapter.
    #[error("the adapter does not compile:\n{0}")]
    Compile(String),
    /// A file could not be written.
    #[error("cannot write the plugin, or its generated sources")]
    Io(#[from] io::Error),
}

/// What to build a plugin from.
#[derive(Debug)]
pub struct PluginSource<'a> {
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
    pub fn build(&self, output: &Path) -> Result<(), BuildError> {
        let folder = tempfile::tempdir()?;
        for (file, text) in codegen::HEADERS {
            fs::write(folder.path().join(file), text)?;
        }
        let [standard, usual @ ..] = COMMON_FLAGS.map(String::from);
        let mut flags = self.flags.clone().unwrap_or(usual.into());
        flags.extend(self.visible_points.then(|| "-DIB_VISIBLE_POINTS".into()));
        // Beside its place, which it takes only when it is whole: a linker that fails deletes its output.
        let staging = tempfile::tempdir_in(path::absolute(output)?.parent().unwrap_or(Path::new(".")))?;
        let staged = staging.path().join(output.file_name().unwrap_or("plugin".as_ref()));
        let mut command = Command::new(self.compiler);
        command
            .args(["-shared", "-fPIC", "-fvisibility=hidden", "-o"])
            .arg(&staged)
            .arg(folder.path().join("kernels.cpp"));

        let mut version = String::new();
        if let Some(native) = NATIVES.iter().find(|native| Path::new(native.name) == self.adapter) {
            let package = native.package;
            let installed = Installed::find(package, None).map_err(BuildError::Adapter)?;
            let missing = || BuildError::Adapter(format!("{} is not installed: {}", package.name, package.advice));
            let Installed { include, archive, version: found } = installed.ok_or_else(missing)?;
            archive.as_deref().map_or(Ok(()), check_not_shadowed)?;
            let adapter = folder.path().join(package.adapter.0);
            fs::write(&adapter, package.adapter.1)?;
            command.arg("-include").arg(adapter).arg("-I").arg(include).args(&archive);
            if let Some(libraries) = archive.as_deref().and_then(Path::parent) {
                command.args(["-Xlinker", "-rpath", "-Xlinker"]).arg(libraries);
            }
            flags.splice(..0, native.flags.iter().map(|&flag| flag.to_owned()).chain([standard]));
            version = found;
        } else if self.adapter.is_file() {
            command.arg("-include").arg(self.adapter);
        } else {
            let message = format!("{} is neither a file nor the name of a native backend", self.adapter.display());
            return Err(BuildError::Adapter(message));
        }

        let identity =
            Identity { entry_point: PLUGIN_ENTRY_POINT, name: self.name, version: &version, flags: &flags.join(" ") };
        let source = codegen::translation_unit(&identity, &codegen::kernels(self.programs.iter().copied()));
        fs::write(folder.path().join("kernels.cpp"), source)?;
        let outcome =
            command.args(flags).output().map_err(|error| BuildError::Compiler(self.compiler.into(), error))?;
        if outcome.status.success() {
            return Ok(fs::rename(staged, output)?);
        }
        // A fault in the adapter is repeated for every kernel.
        let messages = String::from_utf8_lossy(&outcome.stderr);
        Err(BuildError::Compile(messages.lines().take(20).collect::<Vec<_>>().join("\n")))
    }
}

/// Whether `file` is empty, or is a binary that names the entry point of a plugin.
pub fn may_replace(file: &Path) -> io::Result<bool> {
    let bytes = if file.is_file() { fs::read(file)? } else { return Ok(false) };
    let symbol = [PLUGIN_ENTRY_POINT.as_bytes(), b"\0"].concat();
    Ok(bytes.is_empty() || memchr::memmem::find(&bytes, &symbol).is_some())
}

/// A process has only one shared library of a name.
fn check_not_shadowed(library: &Path) -> Result<(), BuildError> {
    let is_rival =
        |ours: &PathBuf| ours.file_name() == library.file_name() && fs::read(ours).ok() != fs::read(library).ok();
    match env::split_paths(env!("INTERVALBENCH_SHARED_LIBRARIES")).find(is_rival) {
        Some(ours) => Err(BuildError::Shadowed(library.display().to_string(), ours.display().to_string())),
        None => Ok(()),
    }
}
