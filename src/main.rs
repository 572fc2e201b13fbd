fn main() -> std::process::ExitCode {
    rulebind::cli::main()
}
