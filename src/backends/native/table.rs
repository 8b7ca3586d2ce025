//! The C and C++ libraries, and the backends made from them. The build script compiles this file too.

/// A library that is installed apart from this program.
#[derive(Debug)]
pub struct Package {
    /// Its usual name.
    pub name: &'static str,
    /// Its licence.
    pub licence: &'static str,
    /// The environment variable that names the folder it is installed in.
    pub variable: &'static str,
    /// Its name for pkg-config, and that of its folder in the set-up script's cache.
    pub key: &'static str,
    /// A header that it installs.
    pub header: &'static str,
    /// The names that its compiled part goes by; none if it has only headers.
    pub archives: &'static [&'static str],
    /// How to get it.
    pub advice: &'static str,
    /// The file name and the text of its adapter.
    pub adapter: (&'static str, &'static str),
}

/// A library in one of its modes.
#[derive(Debug)]
pub struct Native {
    /// The backend's name.
    pub name: &'static str,
    /// The library.
    pub package: &'static Package,
    /// What selects the mode in the adapter.
    pub flags: &'static [&'static str],
    /// How it rounds.
    pub method: &'static str,
    /// Whether a run without `--backend` has it.
    pub is_default: bool,
}

/// The flags of every adapter. Without the last two, the compiler may assume rounding to nearest and fuse operations.
pub const COMMON_FLAGS: [&str; 4] = ["-std=gnu++14", "-O2", "-frounding-math", "-ffp-contract=off"];

macro_rules! adapter {
    ($file:literal) => {
        ($file, include_str!(concat!("../../../native/", $file)))
    };
}

const FILIB: Package = Package {
    name: "filib",
    licence: "LGPL-2.0-or-later",
    variable: "FILIB_DIR",
    key: "filib",
    header: "filib/fi_lib.h",
    archives: &["filib"],
    advice: "install it from https://github.com/zfergus/filib and set FILIB_DIR",
    adapter: adapter!("filib.hpp"),
};

const FILIBPP: Package = Package {
    name: "filib++",
    licence: "LGPL-2.0-or-later",
    variable: "FILIBPP_DIR",
    key: "filibpp",
    header: "interval/interval.hpp",
    archives: &["prim", "filib"],
    advice: "run scripts/setup.sh, or install it and set FILIBPP_DIR",
    adapter: adapter!("filibpp.hpp"),
};

const BOOST: Package = Package {
    name: "Boost.Interval",
    licence: "BSL-1.0",
    variable: "BOOST_DIR",
    key: "boost",
    header: "boost/numeric/interval.hpp",
    archives: &[],
    advice: "run scripts/setup.sh, or install Boost's headers (Debian: libboost-dev) or set BOOST_DIR",
    adapter: adapter!("boost.hpp"),
};

const BIAS: Package = Package {
    name: "PROFIL/BIAS",
    licence: "GPL-2.0-or-later",
    variable: "PROFIL_DIR",
    key: "profil",
    header: "BIAS/BiasF.h",
    archives: &["Bias", "bias"],
    advice: "install it (see docs/backends.md) and set PROFIL_DIR",
    adapter: adapter!("bias.hpp"),
};

/// Every native backend, in the order of the reports.
pub const NATIVES: [Native; 9] = [
    Native {
        name: "filib",
        package: &FILIB,
        flags: &[],
        method: "rounds to nearest, then steps outwards; its own elementary functions",
        is_default: true,
    },
    Native {
        name: "filibpp-switched",
        package: &FILIBPP,
        flags: &["-DIB_FILIBPP_ROUNDING=native_switched"],
        method: "switches the rounding mode; filib's elementary functions",
        is_default: true,
    },
    Native {
        name: "filibpp-multiplicative",
        package: &FILIBPP,
        flags: &["-DIB_FILIBPP_ROUNDING=multiplicative"],
        method: "rounds to nearest, then multiplies outwards; filib's elementary functions",
        is_default: true,
    },
    Native {
        name: "filibpp-pred-succ",
        package: &FILIBPP,
        flags: &["-DIB_FILIBPP_ROUNDING=pred_succ_rounding"],
        method: "rounds to nearest, then steps outwards; filib's elementary functions",
        is_default: true,
    },
    Native {
        name: "boost",
        package: &BOOST,
        flags: &["-DIB_BOOST_ROUNDING=rounded_transc_std"],
        method: "switches the rounding mode, and trusts libm to follow it",
        is_default: true,
    },
    Native {
        name: "boost-opp",
        package: &BOOST,
        flags: &["-DIB_BOOST_ROUNDING=rounded_transc_opp"],
        method: "rounds upwards and negates for lower bounds; trusts libm to follow the mode",
        is_default: false,
    },
    Native {
        name: "bias",
        package: &BIAS,
        flags: &["-DIB_BIAS_ROUNDING=BiasRoundNear"],
        method: "switches the rounding mode; pads libm's results",
        is_default: true,
    },
    Native {
        name: "bias-up",
        package: &BIAS,
        flags: &["-DIB_BIAS_ROUNDING=BiasRoundUp"],
        method: "as bias, but entered rounding upwards",
        is_default: false,
    },
    Native {
        name: "bias-down",
        package: &BIAS,
        flags: &["-DIB_BIAS_ROUNDING=BiasRoundDown"],
        method: "as bias, but entered rounding downwards",
        is_default: false,
    },
];
