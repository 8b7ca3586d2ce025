//! Finds installed libraries. The build script compiles this file too.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use super::table::Package;
use crate::expression::fingerprint;

/// Where a library's parts are.
#[derive(Clone, Debug)]
pub struct Installed {
    /// The folder that its headers are included from.
    pub include: PathBuf,
    /// Its compiled part, static or shared.
    pub archive: Option<PathBuf>,
    /// Its version, or a fingerprint of its compiled part where it states none.
    pub version: String,
}

impl Installed {
    /// Looks in the folder that the package's variable names, or else under the `registered` prefix, in the set-up
    /// script's cache and in the system's folders. Only a variable that is set but wrong is an error.
    pub fn find(package: &Package, registered: Option<PathBuf>) -> Result<Option<Self>, String> {
        match env::var_os(package.variable).filter(|value| !value.is_empty()).map(PathBuf::from) {
            Some(prefix) => Self::under(&prefix, package).map(Some).map_err(|missing| {
                let (variable, prefix) = (package.variable, prefix.display());
                format!(
                    "{variable} is set to {prefix}, which has no {missing}. Point it at {}, or unset it",
                    package.name
                )
            }),
            None => {
                let cached = cache().map(|cache| cache.join(package.key));
                let system = ["/usr/local", "/usr", "/opt/homebrew"].map(PathBuf::from);
                let msys2 = env::var_os("MINGW_PREFIX").map(PathBuf::from);
                Ok(registered
                    .into_iter()
                    .chain(cached)
                    .chain(msys2)
                    .chain(system)
                    .find_map(|prefix| Self::under(&prefix, package).ok()))
            }
        }
    }

    /// The copy under `prefix`, or what is missing from it.
    fn under(prefix: &Path, package: &Package) -> Result<Self, String> {
        let prefix = std::path::absolute(prefix).map_err(|error| error.to_string())?;
        let include = [prefix.join("include"), prefix.clone()]
            .into_iter()
            .find(|folder| folder.join(package.header).is_file())
            .ok_or_else(|| format!("include/{}", package.header))?;
        let files =
            package.archives.iter().flat_map(|name| ["a", "so", "dylib"].map(|kind| format!("lib{name}.{kind}")));
        let archive = files
            .flat_map(|file| ["lib", "lib64"].map(|folder| prefix.join(folder).join(&file)))
            .find(|path| path.is_file());
        if let (None, Some(name)) = (&archive, package.archives.first()) {
            return Err(format!("lib/lib{name}.a or shared library of that name"));
        }
        let stated = ["lib", "share"]
            .map(|folder| (prefix.join(folder).join(format!("pkgconfig/{}.pc", package.key)), "Version:"))
            .into_iter()
            .chain([(include.join(package.key).join("version.hpp"), "#define BOOST_LIB_VERSION")])
            .find_map(|(file, label)| value_after(&file, label));
        let version = stated.or_else(|| version_of_file(archive.as_ref()?)).unwrap_or_else(|| "unknown".into());
        Ok(Self { include, archive, version })
    }
}

/// The folder that `scripts/setup.sh` installs into.
fn cache() -> Option<PathBuf> {
    let base = env::var_os("XDG_CACHE_HOME").filter(|value| !value.is_empty()).map(PathBuf::from);
    Some(base.or_else(|| Some(PathBuf::from(env::var_os("HOME")?).join(".cache")))?.join("intervalbench"))
}

fn value_after(file: &Path, label: &str) -> Option<String> {
    let text = fs::read_to_string(file).ok()?;
    Some(text.lines().find_map(|line| line.strip_prefix(label))?.trim().trim_matches('"').replace('_', "."))
}

/// Stands in for the version of a compiled library that states none.
pub fn version_of_file(file: &Path) -> Option<String> {
    Some(format!("unstated (file {:08x})", fingerprint(&fs::read(file).ok()?) >> 32))
}
