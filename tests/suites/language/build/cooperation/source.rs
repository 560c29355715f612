//! Writes a program in HIP.

use super::program::*;

const VARIABLE_LIST: &str = "v0, v1, v2, v3";

pub(super) fn kernel(name: &str, program: &Program) -> String {
    let mut text = format!("namespace {name}_parts {{\n");
    for (index, helper) in program.helpers.iter().enumerate() {
        let attribute = if helper.is_inlined {
            ""
        } else {
            "__attribute__((noinline))"
        };
        let body = Writer {
            exit: "return v0;",
            depth: 0,
        }
        .statements(&helper.body);
        text += &format!(
            "static __device__ {attribute} u32 helper_{index}(PARAMETERS, u32 v0, u32 v1, u32 v2, u32 v3) {{
  PLACE\n{body}  return v0;\n}}\n"
        );
    }
    let threads = program.threads();
    let shared = if program.shares {
        format!(
            "__shared__ u32 tile0[{threads}], tile1[{threads}], lanes[{threads}], sum[1];
  tile0[t] = t, tile1[t] = 3 * t, lanes[t] = 0;\n  if (t == 0) *sum = 0;\n  __syncthreads();"
        )
    } else {
        "u32 *tile0 = 0, *tile1 = 0, *lanes = 0, *sum = 0;".to_owned()
    };
    let exit = "{ mine += v0 + 3 * v1 + 5 * v2 + 7 * v3; return; }";
    let body = Writer { exit, depth: 0 }.statements(&program.body);
    text + &format!(
        "}}\nextern \"C\" __global__ void {name}(u32 *out, u32 n) {{
  using namespace {name}_parts;\n  PLACE\n  {shared}
  u32 v0 = t, v1 = t * t + n, v2 = t ^ 21, v3 = blockIdx.x + 1;\n{body}  {exit}\n}}\n"
    )
}

#[derive(Clone, Copy)]
struct Writer {
    /// The statement that leaves the function.
    exit: &'static str,
    /// How many loops are around.
    depth: usize,
}

impl Writer {
    fn statements(self, statements: &[Statement]) -> String {
        let lines = statements
            .iter()
            .map(|it| format!("  {}\n", self.statement(it)));
        lines.collect()
    }

    fn statement(self, statement: &Statement) -> String {
        match statement {
            Statement::Assign(to, value) => format!("v{to} = {value};"),
            Statement::SetOwn { index, value } => format!("own[{index} % 4] = {value};"),
            Statement::Output(value) => format!("mine = mine * 31 + {value};"),
            Statement::AddToGlobal(value) => format!("atomicAdd(out, {value});"),
            Statement::AddToShared(value) => format!("atomicAdd(sum, {value});"),
            Statement::Total(to) => format!("__syncthreads(); v{to} += *sum; __syncthreads();"),
            Statement::Publish(tile, value) => format!(
                "{{ u32 x = {value}; __syncthreads(); tile{tile}[t] = x; __syncthreads(); }}"
            ),
            Statement::Barrier => "__syncthreads();".to_owned(),
            Statement::Count(to, value) => format!("v{to} += __syncthreads_count({value});"),
            Statement::Ballot(to, value) => format!("v{to} ^= BALLOT({value});"),
            Statement::Shuffle {
                to,
                kind,
                value,
                by,
            } => {
                let (suffix, source) = match kind {
                    Shuffle::Index => ("", "by"),
                    Shuffle::Up => ("_up", "by <= lane ? lane - by : lane"),
                    Shuffle::Down => ("_down", "lane + by < 32 ? lane + by : lane"),
                    Shuffle::Xor => ("_xor", "lane ^ by"),
                };
                format!(
                    "{{ u32 by = {by}; v{to} += IF_ACTIVE({source}, __shfl{suffix}({value}, by, 32)); }}"
                )
            }
            Statement::Broadcast(to, value) => format!(
                "{{ u32 x; if (lane == 0) x = {value}, atomicAdd(out, 1); v{to} += IF_ACTIVE(0, __shfl(x, 0, 32)); }}"
            ),
            Statement::InStep {
                to,
                is_volatile,
                when,
                value,
                from,
            } => {
                let qualifier = if *is_volatile { "volatile" } else { "" };
                format!(
                    "{{ {qualifier} u32 *s = lanes + 32 * warp; if ({when}) s[lane] = {value}; \
                     v{to} += s[{from} % min(32u, threads - 32 * warp)]; }}"
                )
            }
            Statement::If(condition, then, otherwise) => {
                let [then, otherwise] = [then, otherwise].map(|side| self.statements(side));
                format!("if ({condition}) {{\n{then}  }} else {{\n{otherwise}  }}")
            }
            Statement::Repeat(style, turns, body) => {
                let (i, depth) = (format!("i{}", self.depth), self.depth + 1);
                let body = Self { depth, ..self }.statements(body);
                match style {
                    Repetition::For => {
                        format!("for (u32 {i} = 0, end = {turns}; {i} < end; ++{i}) {{\n{body}  }}")
                    }
                    Repetition::While => {
                        format!(
                            "{{ u32 {i} = -1, end = {turns}; while (++{i} < end) {{\n{body}  }} }}"
                        )
                    }
                    Repetition::DoWhile => {
                        format!(
                            "{{ u32 {i} = 0, end = {turns}; do {{\n{body}  }} while (++{i} < end); }}"
                        )
                    }
                }
            }
            Statement::JumpIf(Jump::Break, condition) => format!("if ({condition}) break;"),
            Statement::JumpIf(Jump::Continue, condition) => format!("if ({condition}) continue;"),
            Statement::JumpIf(Jump::Return, condition) => format!("if ({condition}) {}", self.exit),
            Statement::Call(to, helper) => {
                format!("v{to} += helper_{helper}(ARGUMENTS, {VARIABLE_LIST});")
            }
        }
    }
}

impl std::fmt::Display for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Constant(number) => write!(f, "{number}u"),
            Self::Argument => f.write_str("n"),
            Self::BlockIndex => f.write_str("u32(blockIdx.x)"),
            Self::Warp => f.write_str("warp"),
            Self::Lane => f.write_str("lane"),
            Self::Thread => f.write_str("t"),
            Self::ThreadIndex(axis) => write!(f, "u32(threadIdx.{})", ['x', 'y', 'z'][*axis]),
            Self::Counter(depth) => write!(f, "i{depth}"),
            Self::Variable(index) => write!(f, "v{index}"),
            Self::Mine => f.write_str("mine"),
            Self::Own(index) => write!(f, "own[{index} % 4]"),
            Self::Tile(tile, index) => write!(f, "tile{tile}[{index} % threads]"),
            Self::Binary(operator, operands) => {
                let symbol = match operator {
                    Operator::Add => "+",
                    Operator::Multiply => "*",
                    Operator::Xor => "^",
                    Operator::And => "&",
                    Operator::Remainder => "%",
                    Operator::Less => "<",
                    Operator::Equal => "==",
                };
                write!(f, "u32({} {symbol} {})", operands[0], operands[1])
            }
        }
    }
}
