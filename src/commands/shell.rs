//! `intervalbench completions` and `intervalbench man`

use anyhow::Result;
use clap::{Args, Command};
use clap_complete::Shell;

use super::{Ending, print};

/// Print the script that completes commands and options in a shell
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  intervalbench completions bash > intervalbench.bash
  intervalbench completions zsh > _intervalbench")]
pub(super) struct Completions {
    /// The shell
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl Completions {
    pub(super) fn execute(self, mut program: Command) -> Result<Ending> {
        let name = program.get_name().to_owned();
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut program, name, &mut script);
        print(String::from_utf8(script)?.trim_end())?;
        Ok(Ending::Done)
    }
}

/// Print the man page, which has every command
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  intervalbench man > intervalbench.1")]
pub(super) struct Man;

impl Man {
    pub(super) fn execute(self, program: Command) -> Result<Ending> {
        let mut program = program.disable_help_subcommand(true);
        let mut page = Vec::new();
        program.build();
        let top = clap_mangen::Man::new(program.clone());
        top.render_title(&mut page)?;
        top.render_name_section(&mut page)?;
        top.render_synopsis_section(&mut page)?;
        top.render_description_section(&mut page)?;
        let mut page = String::from_utf8(page)?;
        page += &notes(&program);
        describe_commands(&program, &mut page)?;
        print(page.trim_end())?;
        Ok(Ending::Done)
    }
}

/// Appends a section for each command under `parent`.
fn describe_commands(parent: &Command, page: &mut String) -> Result<()> {
    for command in parent.get_subcommands() {
        let man = clap_mangen::Man::new(command.clone());
        let mut parts = Vec::new();
        man.render_synopsis_section(&mut parts)?;
        man.render_description_section(&mut parts)?;
        man.render_options_section(&mut parts)?;
        *page += &format!(
            ".SH \"{}\"\n",
            command.get_bin_name().unwrap_or_default().to_uppercase()
        );
        *page += &String::from_utf8(parts)?.replace("\n.SH ", "\n.SS ");
        *page += &notes(command);
        describe_commands(command, page)?;
    }
    Ok(())
}

/// The examples and exit statuses of a command, line for line.
fn notes(command: &Command) -> String {
    let text = command
        .get_after_help()
        .map(ToString::to_string)
        .unwrap_or_default();
    let mut roff = clap_mangen::roff::Roff::new();
    roff.control("PP", [])
        .control("nf", [])
        .text([clap_mangen::roff::roman(text)])
        .control("fi", [])
        .render()
}
