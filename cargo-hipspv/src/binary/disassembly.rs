//! An image as text.

use std::collections::HashSet;
use std::fs;

use anyhow::{Context, Result, anyhow, bail};
use hipspv_build::Tool;
use rspirv::binary::Disassemble;
use rspirv::dr::Operand;
use xshell::Shell;

use super::Image;
use super::image::ImageFormat;
use crate::toolchain;

impl Image<'_> {
    /// The code of the kernels with these symbols, or with `None` all of the image.
    pub(crate) fn disassemble(&self, symbols: Option<&[String]>) -> Result<String> {
        let text = match self.format {
            ImageFormat::Spirv => spirv(self.data, symbols),
            ImageFormat::AmdCodeObject => {
                let only = symbols.map(|list| format!("--disassemble-symbols={}", list.join(",")));
                let mode = only.as_deref().unwrap_or("--disassemble");
                self.through(Tool::Objdump, &[mode, "--symbolize-operands"])
            }
            ImageFormat::LlvmBitcode => self.through(Tool::Dis, &["-o", "-"]),
            ImageFormat::Unknown => bail!("the code for {} is of no known kind", self.label()),
        };
        text.with_context(|| format!("cannot disassemble the code for {}", self.label()))
    }

    fn through(&self, tool: Tool, flags: &[&str]) -> Result<String> {
        let (sh, tool) = (Shell::new()?, toolchain::llvm_tool(tool)?);
        let (folder, name) = (tempfile::tempdir()?, self.file_name());
        fs::write(folder.path().join(&name), self.data)?;
        sh.change_dir(folder.path());
        Ok(sh.cmd(tool).args(flags).arg(name).read()?)
    }
}

fn spirv(data: &[u8], symbols: Option<&[String]>) -> Result<String> {
    let mut module = rspirv::dr::load_bytes(data).map_err(|error| anyhow!("{error}"))?;
    let Some(symbols) = symbols else {
        return Ok(module.disassemble());
    };

    // Remove the other kernels. Types, constants and helper functions stay, because the chosen
    // kernels refer to them.
    let mut others = HashSet::new();
    for entry in &module.entry_points {
        if let [
            _,
            Operand::IdRef(function),
            Operand::LiteralString(name),
            ..,
        ] = &entry.operands[..]
            && !symbols.contains(name)
        {
            others.insert(*function);
        }
    }
    let is_other = |id: Option<u32>| id.is_some_and(|id| others.contains(&id));
    module.functions.retain(|f| !is_other(f.def_id()));
    for list in [
        &mut module.entry_points,
        &mut module.execution_modes,
        &mut module.debug_names,
    ] {
        list.retain(|line| !line.operands.iter().any(|o| is_other(o.id_ref_any())));
    }
    Ok(module.disassemble())
}
