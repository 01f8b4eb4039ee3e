fn main() -> std::process::ExitCode {
    nespc::cli::run(std::env::args_os().collect())
}
