//! Compiles and links the adapters of the native libraries that are installed. Only the build script has this file.

use std::{
    collections::{BTreeMap, BTreeSet},
    env, fs,
    path::{Path, PathBuf},
};

use rayon::prelude::*;

use crate::{
    Result,
    expression::Program,
    native::{
        codegen::{self, Identity},
        installed::Installed,
        table::{COMMON_FLAGS, NATIVES, Native, Package},
    },
};

/// Builds what it can, and returns the Rust source that tells the library about the outcome.
pub fn compile_all(out: &Path, kernels: &BTreeMap<String, Program>) -> Result<String> {
    let mut build = cc::Build::new();
    build.cpp(true).opt_level(2).debug(false).warnings(false);
    // The program should not need MinGW's DLLs.
    let is_windows = env::var("CARGO_CFG_TARGET_OS")? == "windows";
    if is_windows {
        build.cpp_link_stdlib(None);
    }
    let compiler = build.try_get_compiler().ok().filter(|tool| tool.to_command().arg("--version").output().is_ok());

    let (mut found, mut declarations, mut entries) = (Vec::new(), String::new(), String::new());
    for native in &NATIVES {
        let Package { name, advice, .. } = native.package;
        let entry = match (find(native.package)?, &compiler) {
            (Some(installed), Some(compiler)) => {
                found.push((native, installed, compiler));
                declarations += &format!("    fn {}() -> *const RawLibrary;\n", entry_point(native));
                format!("Ok({})", entry_point(native))
            }
            (Some(_), None) => format!("Err({:?})", "the build found no C++ compiler: install one or set CXX"),
            (None, _) => format!("Err({:?})", format!("the build did not find {name}: {advice}")),
        };
        entries += &format!("    {entry},\n");
    }

    let objects: Vec<PathBuf> = found
        .par_iter()
        .map(|(native, installed, compiler)| compile(native, installed, compiler, out, kernels))
        .collect::<Result<_>>()?;
    if !objects.is_empty() {
        build.objects(objects).try_compile("adapters")?;
    }
    let archives: BTreeSet<_> = found
        .iter()
        .filter_map(|(native, installed, _)| Some((native.package.key, installed.archive.as_ref()?)))
        .collect();
    let shared =
        archives.iter().map(|(_, archive)| archive).filter(|archive| archive.extension() != Some("a".as_ref()));
    println!("cargo::rustc-env=INTERVALBENCH_SHARED_LIBRARIES={}", env::join_paths(shared)?.display());
    for (key, archive) in archives {
        link(key, archive, out)?;
    }
    if is_windows && !found.is_empty() {
        println!("cargo::rustc-link-lib=static:-bundle=stdc++");
    }
    let count = NATIVES.len();
    Ok(format!(
        "unsafe extern \"C\" {{\n{declarations}}}\n\nconst LINKED: [Result<EntryPoint, &str>; {count}] = [\n{entries}];\n"
    ))
}

fn entry_point(native: &Native) -> String {
    format!("intervalbench_{}", native.name.replace('-', "_"))
}

fn find(package: &Package) -> Result<Option<Installed>> {
    println!("cargo::rerun-if-env-changed={}", package.variable);
    println!("cargo::rerun-if-env-changed=PKG_CONFIG_PATH");
    let is_cross = env::var("HOST")? != env::var("TARGET")?;
    if is_cross && env::var_os(package.variable).is_none() {
        return Ok(None);
    }
    // Only the prefix is asked for, since filib's file gets the folders under it wrong.
    let registered = pkg_config::get_variable(package.key, "prefix").ok().filter(|prefix| !prefix.is_empty());
    Ok(Installed::find(package, registered.map(PathBuf::from))?)
}

/// Compiles one adapter, unless its object was made from the same text in the same way.
fn compile(
    native: &Native,
    installed: &Installed,
    compiler: &cc::Tool,
    out: &Path,
    kernels: &BTreeMap<String, Program>,
) -> Result<PathBuf> {
    let ours: Vec<&str> = COMMON_FLAGS.iter().chain(native.flags).copied().collect();
    // The tool's own flags end with the user's CXXFLAGS, so they come last and win.
    let theirs = compiler.args().iter().map(|flag| flag.to_string_lossy().into_owned());
    let flags: Vec<String> = ours.iter().map(|&flag| flag.into()).chain(theirs.filter(|flag| flag != "-O2")).collect();
    let identity = Identity {
        entry_point: &entry_point(native),
        name: native.name,
        version: &installed.version,
        flags: &flags.join(" "),
    };
    let source = codegen::translation_unit(&identity, kernels);

    let [source_file, object, stamp_file] =
        ["cpp", "o", "stamp"].map(|kind| out.join(format!("{}.{kind}", native.name)));
    let mut command = std::process::Command::new(compiler.path());
    command.args(&flags).arg("-Inative").arg("-I").arg(&installed.include);
    command.arg("-include").arg(Path::new("native").join(native.package.adapter.0));
    command.arg("-c").arg(&source_file).arg("-o").arg(&object);

    let header = installed.include.join(native.package.header);
    println!("cargo::rerun-if-changed={}", header.display());
    let stamp = format!(
        "{:?}",
        (&command, &source, native.package.adapter, codegen::HEADERS, fs::metadata(header)?.modified()?)
    );
    if object.is_file() && fs::read_to_string(&stamp_file).is_ok_and(|earlier| earlier == stamp) {
        return Ok(object);
    }
    fs::write(&stamp_file, "")?;
    fs::write(&source_file, source)?;
    let output = command.output()?;
    if !output.status.success() {
        let (folder, messages) = (installed.include.display(), String::from_utf8_lossy(&output.stderr));
        let first: Vec<&str> = messages.lines().take(20).collect();
        return Err(
            format!("{} does not compile with the headers in {folder}:\n{}", native.name, first.join("\n")).into()
        );
    }
    fs::write(stamp_file, stamp)?;
    Ok(object)
}

fn link(key: &str, archive: &Path, out: &Path) -> Result<()> {
    println!("cargo::rerun-if-changed={}", archive.display());
    if archive.extension().is_some_and(|kind| kind == "a") {
        // Under a name of its own, since filib and one packaging of filib++ both call theirs `filib`.
        fs::write(out.join(format!("libinstalled_{key}.a")), fs::read(archive)?)?;
        println!("cargo::rustc-link-lib=static=installed_{key}");
    } else if let (Some(folder), Some(file)) = (archive.parent(), archive.file_name()) {
        println!("cargo::rustc-link-search=native={}", folder.display());
        println!("cargo::rustc-link-lib=dylib:+verbatim={}", file.display());
        println!("cargo::rustc-link-arg=-Wl,-rpath,{}", folder.display());
    }
    Ok(())
}
