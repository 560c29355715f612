//! Indented text, laid out as rustfmt would.

/// rustfmt's limits on a line, and on the arguments of a call that stays on one.
const LINE_WIDTH: usize = 100;
const CALL_WIDTH: usize = 60;
const INDENT: &str = "    ";

#[derive(Default)]
pub(super) struct Out {
    text: String,
    depth: usize,
}

impl Out {
    /// Writes each line of `text`.
    pub(super) fn line(&mut self, text: &str) {
        for line in text.lines() {
            for _ in 0..if line.is_empty() { 0 } else { self.depth } {
                self.text.push_str(INDENT);
            }
            self.text.push_str(line);
            self.text.push('\n');
        }
    }

    /// Writes an empty line, unless a block has just opened.
    pub(super) fn gap(&mut self) {
        if !self.text.ends_with("{\n") {
            self.text.push('\n');
        }
    }

    pub(super) fn open(&mut self, head: &str) {
        self.line(&format!("{head} {{"));
        self.depth += 1;
    }

    pub(super) fn close(&mut self, tail: &str) {
        self.depth -= 1;
        self.line(&format!("}}{tail}"));
    }

    /// Writes a `static` whose value is an unsafe `call`, and the `reason` that it is sound.
    pub(super) fn unsafe_static(&mut self, head: &str, reason: &str, call: &str, items: &[String]) {
        self.line(&format!("// SAFETY: {reason}."));
        self.open(&format!("{head} = unsafe"));
        self.separated(call, items, ")", CALL_WIDTH);
        self.close(";");
    }

    /// Writes the head of a function, and opens its body.
    pub(super) fn open_function(&mut self, head: &str, parameters: &[String], result: &str) {
        let tail = format!("){result} {{");
        self.separated(&format!("{head}("), parameters, &tail, LINE_WIDTH);
        self.depth += 1;
    }

    /// Writes a function that has no body.
    pub(super) fn declare_function(&mut self, head: &str, parameters: &[String], result: &str) {
        let tail = format!("){result};");
        self.separated(&format!("{head}("), parameters, &tail, LINE_WIDTH);
    }

    fn separated(&mut self, head: &str, items: &[String], tail: &str, width: usize) {
        let joined = items.join(", ");
        let line = format!("{head}{joined}{tail}");
        if joined.len() <= width && self.fits(&line) {
            return self.line(&line);
        }
        // rustfmt adds no comma to a macro's arguments.
        let comma = if head.ends_with("!(") { "" } else { "," };
        let items = items.join(",\n    ");
        self.line(&format!("{head}\n    {items}{comma}\n{tail}"));
    }

    /// Writes `left = right;`, on two lines if it is long.
    pub(super) fn assignment(&mut self, left: &str, right: &str) {
        let line = format!("{left} = {right};");
        match self.fits(&line) {
            true => self.line(&line),
            false => self.line(&format!("{left} =\n    {right};")),
        }
    }

    /// Writes an assignment of a call or an array between `brackets`, with any `method` called on it.
    pub(super) fn assignment_of_list(
        &mut self,
        left: &str,
        brackets: [&str; 2],
        items: &[String],
        method: &str,
    ) {
        let ([open, close], joined) = (brackets, items.join(", "));
        let right = format!("{open}{joined}{close}{method}");
        if joined.len() <= CALL_WIDTH && self.fits(&format!("{INDENT}{right};")) {
            return self.assignment(left, &right);
        }
        let gap = if method.is_empty() { "" } else { "\n" };
        self.separated(
            &format!("{left} = {open}"),
            items,
            &format!("{close}{gap}{method};"),
            0,
        );
    }

    fn fits(&self, line: &str) -> bool {
        self.depth * INDENT.len() + line.len() <= LINE_WIDTH
    }

    pub(super) fn finish(self) -> String {
        self.text
    }
}
