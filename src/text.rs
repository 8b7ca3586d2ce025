//! Users' text files.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use encoding_rs_io::DecodeReaderBytes;

/// The most bytes in a file that is read whole.
const MAX_SIZE: u64 = 16 << 20;

/// A whole file, in UTF-8 or in the encoding that its byte-order mark names.
pub fn read(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    if DecodeReaderBytes::new(File::open(path)?).take(MAX_SIZE + 1).read_to_end(&mut bytes)? as u64 > MAX_SIZE {
        return Err(io::Error::other(format!("it is larger than the limit of {MAX_SIZE} bytes")));
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
