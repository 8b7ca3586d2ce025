//! From FPCore forms to expressions.

use std::collections::HashMap;

use super::{
    Builder, Condition, Constant, Expression, Group, Operator, Program, Relation, SyntaxError,
    sexpr::{self, Fault, Kind, Node},
    suggestion,
};

/// The most variables in one form.
const MAX_VARIABLES: usize = 256;
/// The most steps in one form, its precondition included.
const MAX_STEPS: usize = 20_000;

/// Reads every form in `text`. The n-th is called `{default_name}-{n}` if it has no name of its own.
pub fn parse(text: &str, default_name: &str) -> Result<Vec<Expression>, SyntaxError> {
    let text = text.trim_start_matches('\u{feff}');
    let forms = |nodes: Vec<Node>| {
        nodes.iter().zip(1..).map(|(node, position)| form(node, format!("{default_name}-{position}"))).collect()
    };
    sexpr::read(text).and_then(forms).map_err(|fault| fault.locate(text))
}

fn form(node: &Node, default_name: String) -> Result<Expression, Fault> {
    let rest = match node.list() {
        Some([head, rest @ ..]) if head.atom().is_some_and(|head| head.eq_ignore_ascii_case("FPCore")) => rest,
        _ => return Err(node.fault("expected a form like (FPCore (x) :pre (<= 0 x 1) (sqrt x))")),
    };
    let identifier = rest.first().and_then(Node::atom);
    let [arguments, properties @ .., body] = &rest[usize::from(identifier.is_some())..] else {
        return Err(node.fault("a form needs a list of variables and a formula"));
    };
    let variables = variables(arguments)?;
    let mut lowering = Lowering::new(&variables);
    let (mut name, mut description, mut group, mut preconditions) = (None, None, None, Vec::new());
    for property in properties.chunks(2) {
        let key = property[0].atom().filter(|key| key.starts_with(':'));
        let key = key.ok_or_else(|| property[0].fault("expected a property like :pre; only the formula has no key"))?;
        let value =
            property.get(1).ok_or_else(|| property[0].fault(format!("{key} or the formula is missing its text")))?;
        match key.to_ascii_lowercase().as_str() {
            ":name" => name = Some(label(value)?),
            ":description" => description = label(value).ok(),
            ":group" => group = Some(group_named(value)?),
            ":pre" => preconditions.push(lowering.condition(value)?),
            _ => {}
        }
    }
    let root = lowering.number(body)?;
    let program = lowering.finish(root, body)?;
    Ok(Expression {
        name: name.or(identifier.map(String::from)).unwrap_or(default_name),
        description,
        group: group.unwrap_or_else(|| Group::of(&program)),
        variables: variables.into_iter().map(String::from).collect(),
        precondition: Condition::All(preconditions),
        program,
    })
}

fn variables<'a>(arguments: &Node<'a>) -> Result<Vec<&'a str>, Fault> {
    let nodes = arguments.list().ok_or_else(|| arguments.fault("expected the list of variables"))?;
    if nodes.len() > MAX_VARIABLES {
        return Err(arguments.fault(format!("more variables than the limit of {MAX_VARIABLES}")));
    }
    let mut names = Vec::new();
    for node in nodes {
        let name = identifier(node)?;
        if names.contains(&name) {
            return Err(node.fault(format!("the variable `{name}` is listed twice")));
        }
        names.push(name);
    }
    Ok(names)
}

fn identifier<'a>(node: &Node<'a>) -> Result<&'a str, Fault> {
    node.atom().filter(|atom| !is_numeric(atom)).ok_or_else(|| node.fault("expected the name of a variable"))
}

fn is_numeric(atom: &str) -> bool {
    atom.trim_start_matches(['+', '-', '.']).starts_with(|first: char| first.is_ascii_digit())
}

/// A name or description, on one line and without control characters.
fn label(node: &Node) -> Result<String, Fault> {
    let text = match &node.kind {
        Kind::Atom(atom) => *atom,
        Kind::Text(text) => text,
        Kind::List(_) => "",
    };
    let words: Vec<&str> =
        text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|w| !w.is_empty()).collect();
    if words.is_empty() { Err(node.fault("expected a name in quotes")) } else { Ok(words.join(" ")) }
}

fn group_named(node: &Node) -> Result<Group, Fault> {
    let name = label(node)?;
    let group = Group::ALL.into_iter().find(|group| group.name().eq_ignore_ascii_case(&name));
    group.ok_or_else(|| node.fault(format!("the groups are {}", Group::ALL.map(Group::name).join(", "))))
}

/// Turns the nodes of one form into steps.
struct Lowering<'a> {
    builder: Builder,
    /// The steps that each name has been bound to, the innermost last.
    scope: HashMap<&'a str, Vec<usize>>,
    finished_steps: usize,
}

impl<'a> Lowering<'a> {
    fn new(variables: &[&'a str]) -> Self {
        let mut builder = Builder::default();
        let scope = variables.iter().enumerate().map(|(index, &name)| (name, vec![builder.variable(index)])).collect();
        Self { builder, scope, finished_steps: 0 }
    }

    fn finish(&mut self, root: usize, node: &Node) -> Result<Program, Fault> {
        let program = self.builder.finish(root);
        self.finished_steps += program.steps().len();
        if self.finished_steps > MAX_STEPS {
            return Err(node.fault(format!("this form has more steps than the limit of {MAX_STEPS}")));
        }
        Ok(program)
    }

    fn number(&mut self, node: &Node<'a>) -> Result<usize, Fault> {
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

    fn condition(&mut self, node: &Node<'a>) -> Result<Condition, Fault> {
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

#[cfg(test)]
mod tests {
    use super::*;

    fn one(text: &str) -> Expression {
        parse(text, "test").unwrap().remove(0)
    }

    fn program(body: &str) -> String {
        one(&format!("(FPCore (x y) {body})")).program.to_string()
    }

    #[test]
    fn the_order_of_operations_is_kept() {
        assert_eq!(program("(- (* y x) (- x))"), "x1 x0 mul(0,1) neg(1) sub(2,3)");
        assert_eq!(program("(/ x y 2)"), "x0 x1 div(0,1) 2 div(2,3)");
    }

    #[test]
    fn spelling_leaves_no_trace() {
        let plain = program("(* (+ x -0.5) (+ x -0.5))");
        assert_eq!(program("(let ([unused (log y)] [t (+ x (- 1/2))]) (* t t))"), plain);
        assert_eq!(one("\u{feff}(fpcore (é z) ; 注\r\n\t(* (+ é -0x.8) (+ é -5e-1)))").program.to_string(), plain);
    }

    #[test]
    fn let_binds_at_once_and_let_star_in_turn() {
        assert_eq!(program("(let ([x y] [y x]) (- x y))"), "x1 x0 sub(0,1)");
        assert_eq!(program("(let* ([x y] [y x]) (- x y))"), "x1 sub(0,0)");
        assert_eq!(program("(+ (let ([x PI]) x) x)"), "Pi x0 add(0,1)");
    }

    #[test]
    fn an_integer_literal_exponent_makes_pown() {
        assert_eq!(program("(pow x (- 2.0))"), "x0 -2 pown(0,1)");
        assert_eq!(program("(pow x 2.5)"), "x0 5/2 pow(0,1)");
    }

    #[test]
    fn names_come_from_the_property_the_identifier_or_the_file() {
        let forms = parse("(FPCore f (x) :name \"a \\\"b\" x) (FPCore g (x) x) (FPCore (x) x)", "file").unwrap();
        assert_eq!(forms.iter().map(|form| form.name.as_str()).collect::<Vec<_>>(), ["a \"b", "g", "file-3"]);
    }

    #[test]
    fn errors_point_at_line_and_column() {
        for (text, expected) in [
            ("(FPCore (x)\r\n  (sqr x))", "2:4: unsupported operator `sqr`"),
            ("(FPCore (é)\n  (+ é pi))", "2:8: unknown variable `pi`; did you mean `PI`?"),
            ("\n(FPCore (x) (+ x 1)", "2:1: this bracket is never closed"),
            ("(FPCore (x) (+ x 1]))", "1:19: expected `)`"),
            ("(FPCore (x) x))", "1:15: this `)` closes nothing"),
            ("(FPCore (x) (sin x x))", "1:14: `sin` takes 1 operand(s), not 2"),
            ("(FPCore (x) (+ x 1,5))", "1:18: not a number"),
            ("(FPCore (x x) x)", "1:12: the variable `x` is listed twice"),
            ("(FPCore (x) :pre (+ x 1) x)", "1:19: `+` is not a condition"),
            ("(FPCore (x) :pre (< x 1))", "1:13: :pre or the formula is missing"),
            ("(FPCore (x) :name \"x x)", "1:19: this string never ends"),
            (&"(".repeat(2_000), "1:1001: nested deeper than the limit"),
        ] {
            let message = parse(text, "test").unwrap_err().to_string();
            assert!(message.starts_with(expected), "{text}: {message}");
        }
    }
}
