//! Gives the shared library the name under which programs ask for it.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    match std::env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("macos") => {
            println!("cargo::rustc-link-arg=-Wl,-install_name,@rpath/libhecate.dylib")
        }
        Ok("windows") => {}
        _ => println!("cargo::rustc-link-arg=-Wl,-soname,libhecate.so.0"),
    }
}
