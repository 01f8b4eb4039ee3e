/// A build makes many small allocations, on which the system's allocator spends a sixth of the time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    nespc::cli::run(std::env::args_os().collect())
}
