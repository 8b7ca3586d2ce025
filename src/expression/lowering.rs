//! From the formula and the precondition of an FPCore form to steps.

use std::collections::HashMap;

use super::{
    Builder, Condition, Constant, Operator, Program, Relation,
    sexpr::{Fault, Node},
    suggestion,
};

/// The most steps in one form, its precondition included.
const MAX_STEPS: usize = 20_000;
/// FPCore's numerical constants besides `PI` and `E`.
const OTHER_CONSTANTS: &str = "LOG2E LOG10E LN2 LN10 PI_2 PI_4 M_1_PI M_2_PI M_2_SQRTPI SQRT2 SQRT1_2 INFINITY NAN";

/// Turns the nodes of one form into steps.
pub struct Lowering<'a> {
    builder: Builder,
    /// The steps that each name has been bound to, the innermost last.
    scope: HashMap<&'a str, Vec<usize>>,
    finished_steps: usize,
}

impl<'a> Lowering<'a> {
    pub fn new(variables: &[&'a str]) -> Self {
        let mut builder = Builder::default();
        let scope = variables.iter().enumerate().map(|(index, &name)| (name, vec![builder.variable(index)])).collect();
        Self { builder, scope, finished_steps: 0 }
    }

    pub fn finish(&mut self, root: usize, node: &Node) -> Result<Program, Fault> {
        let program = self.builder.finish(root);
        self.finished_steps += program.steps().len();
        if self.finished_steps > MAX_STEPS {
            return Err(node.fault(format!("this form has more steps than the limit of {MAX_STEPS}")));
        }
        Ok(program)
    }

    pub fn number(&mut self, node: &Node<'a>) -> Result<usize, Fault> {
        if let Some(atom) = node.atom() {
            return self.leaf(atom).map_err(|message| node.fault(message));
        }
        let (symbol, head, arguments) = call(node)?;
        if matches!(symbol.as_str(), "let" | "let*") {
            return self.bind(node, symbol == "let*", arguments, Self::number);
        }
        let operator = Operator::from_symbol(&symbol, arguments.len().min(2))
            .filter(|operator| operator.is_infix() || operator.arity() == arguments.len())
            .ok_or_else(|| head.fault(unknown_operator(&symbol, arguments.len())))?;
        let mut value = self.number(&arguments[0])?;
        if operator.arity() == 1 {
            value = self.builder.apply(operator, [value, value]);
        }
        for argument in &arguments[1..] {
            let operand = self.number(argument)?;
            value = self.builder.apply(operator, [value, operand]);
        }
        Ok(value)
    }

    fn leaf(&mut self, atom: &str) -> Result<usize, String> {
        if let Some(&step) = self.scope.get(atom).and_then(|steps| steps.last()) {
            return Ok(step);
        }
        let constant = match atom {
            "PI" => Constant::Pi,
            "E" => Constant::E,
            _ if OTHER_CONSTANTS.split(' ').any(|name| name == atom) => {
                return Err(format!("unsupported constant `{atom}` (supported: PI E)"));
            }
            _ if is_numeric(atom) => Constant::parse(atom).map_err(|error| error.to_string())?,
            _ => {
                let bound = self.scope.iter().filter(|(_, steps)| !steps.is_empty()).map(|(&name, _)| name);
                let mut known: Vec<&str> = bound.chain(["PI", "E"]).collect();
                known.sort_unstable();
                return Err(format!("unknown variable `{atom}`{}", suggestion(atom, known)));
            }
        };
        Ok(self.builder.constant(constant))
    }

    pub fn condition(&mut self, node: &Node<'a>) -> Result<Condition, Fault> {
        match node.atom().map(str::to_ascii_uppercase).as_deref() {
            Some("TRUE") => return Ok(Condition::ALWAYS),
            Some("FALSE") => return Ok(Condition::ALWAYS.negated()),
            Some(_) => return Err(node.fault("expected a condition like (<= 0 x 1)")),
            None => {}
        }
        let (symbol, head, arguments) = call(node)?;
        let mut parts = || arguments.iter().map(|argument| self.condition(argument)).collect::<Result<_, _>>();
        match (symbol.as_str(), Relation::from_symbol(&symbol), arguments) {
            ("and", ..) => parts().map(Condition::All),
            ("or", ..) => parts().map(Condition::Any),
            ("not", _, [argument]) => self.condition(argument).map(Condition::negated),
            ("not", ..) => Err(head.fault("`not` takes one condition")),
            ("let" | "let*", ..) => self.bind(node, symbol == "let*", arguments, Self::condition),
            (_, Some(relation), [_, _, ..]) => self.chain(node, relation, arguments),
            (_, Some(_), _) => Err(head.fault(format!("`{symbol}` compares two or more numbers"))),
            _ => Err(head.fault(format!("`{symbol}` is not a condition: use < <= == != >= > and or not"))),
        }
    }

    /// `(< a b c)` compares neighbours, while `(!= a b c)` says that all differ.
    fn chain(&mut self, node: &Node, relation: Relation, arguments: &[Node<'a>]) -> Result<Condition, Fault> {
        let values = arguments.iter().map(|argument| self.number(argument)).collect::<Result<Vec<_>, _>>()?;
        let reach = if relation == Relation::NotEqual { values.len() } else { 1 };
        let mut comparisons = Vec::new();
        for (index, &left) in values.iter().enumerate() {
            for &right in values[index + 1..].iter().take(reach) {
                let difference = self.builder.apply(Operator::Sub, [left, right]);
                comparisons.push(Condition::Compare(self.finish(difference, node)?, relation));
            }
        }
        Ok(Condition::All(comparisons))
    }

    /// Lowers the body of a `let`, or of a `let*`, whose bindings are `sequential`.
    fn bind<T>(
        &mut self,
        node: &Node,
        sequential: bool,
        arguments: &[Node<'a>],
        lower: fn(&mut Self, &Node<'a>) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        const SHAPE: &str = "expected (let ([name value] ...) body)";
        let [bindings, body] = arguments else { return Err(node.fault(SHAPE)) };
        let mut bound = Vec::new();
        for binding in bindings.list().ok_or_else(|| bindings.fault(SHAPE))? {
            let Some([name, value]) = binding.list() else { return Err(binding.fault(SHAPE)) };
            let (name, step) = (identifier(name)?, self.number(value)?);
            bound.push((name, step));
            if sequential {
                self.scope.entry(name).or_default().push(step);
            }
        }
        for &(name, step) in bound.iter().filter(|_| !sequential) {
            self.scope.entry(name).or_default().push(step);
        }
        let result = lower(self, body);
        for (name, _) in bound {
            self.scope.entry(name).or_default().pop();
        }
        result
    }
}

/// Splits `(operator arguments...)` into the operator in lower case, its node and the arguments.
fn call<'n, 'a>(node: &'n Node<'a>) -> Result<(String, &'n Node<'a>, &'n [Node<'a>]), Fault> {
    node.list()
        .and_then(<[Node]>::split_first)
        .and_then(|(head, arguments)| Some((head.atom()?.to_ascii_lowercase(), head, arguments)))
        .ok_or_else(|| node.fault("expected a number, a variable or (operator operands...)"))
}

fn unknown_operator(symbol: &str, operands: usize) -> String {
    if let Some(operator) = Operator::ALL.iter().find(|operator| operator.symbol() == symbol) {
        return format!("`{symbol}` takes {} operand(s), not {operands}", operator.arity());
    }
    if is_numeric(symbol) {
        return "the operator comes first, as in (+ 1 x)".into();
    }
    let mut symbols: Vec<&str> = Operator::ALL.iter().map(|operator| operator.symbol()).collect();
    symbols.sort_unstable();
    symbols.dedup();
    format!(
        "unsupported operator `{symbol}` (supported: {} let let*){}",
        symbols.join(" "),
        suggestion(symbol, symbols)
    )
}

pub fn identifier<'a>(node: &Node<'a>) -> Result<&'a str, Fault> {
    node.atom().filter(|atom| !is_numeric(atom)).ok_or_else(|| node.fault("expected the name of a variable"))
}

fn is_numeric(atom: &str) -> bool {
    atom.trim_start_matches(['+', '-', '.']).starts_with(|first: char| first.is_ascii_digit())
}
