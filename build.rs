//! A hook is a whole process on every tool call, and on Linux much of its time would go to the
//! dynamic loader. So the unwinder is linked in, and the binary needs no relocation.

fn main() {
    let target = |key: &str| std::env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    if target("OS") == "linux"
        && target("ENV") == "gnu"
        && !target("FEATURE").contains("crt-static")
    {
        println!("cargo::rustc-link-lib=static:-bundle,+whole-archive=gcc_eh");
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
