// Loading the unwinder as a shared library takes a tenth of a hook's time, so it is linked in.
#[cfg(all(target_os = "linux", target_env = "gnu", not(target_feature = "crt-static")))]
#[link(name = "gcc_eh", kind = "static", modifiers = "-bundle,+whole-archive")]
unsafe extern "C" {}

fn main() -> std::process::ExitCode {
    rulebind::cli::main()
}
