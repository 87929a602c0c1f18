//! Runs the script on standard input natively, and prints each result.

#[allow(dead_code)] // The tests use the rest.
#[path = "../tests/account/support.rs"]
mod support;

fn main() -> std::io::Result<()> {
    for result in support::Simulator::new(1).execute(&std::io::read_to_string(std::io::stdin())?) {
        let summary = &result.summary;
        println!("> {}", summary.sql.lines().next().unwrap_or_default());
        summary.notices.iter().for_each(|notice| println!("notice: {}", notice.message));
        match &summary.error {
            Some(error) => {
                println!("{:?} error at {}:{}: {}", error.kind, error.span.line, error.span.column, error.message)
            }
            None => println!("[{}]", summary.columns.iter().map(|it| it.name.as_str()).collect::<Vec<_>>().join(" | ")),
        }
        support::lines(&result).iter().for_each(|line| println!("{line}"));
    }
    Ok(())
}
