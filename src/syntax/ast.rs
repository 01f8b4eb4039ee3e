//! The syntax tree. An `Error` node stands where a fault has been reported.

use crate::diag::Span;
use std::sync::Arc;

#[derive(Clone, Debug, Default)]
pub struct Name {
    /// In lower case. The span has the user's spelling.
    pub key: String,
    pub span: Span,
}

/// A program, which has no interface, or a unit, whose body is its initialization.
#[derive(Debug, Default)]
pub struct Module {
    pub name: Name,
    pub is_unit: bool,
    pub interface: Section,
    pub implementation: Section,
    pub body: Vec<Statement>,
}

#[derive(Debug, Default)]
pub struct Section {
    pub uses: Vec<Name>,
    pub declarations: Vec<Arc<Declaration>>,
}

#[derive(Debug)]
pub enum Declaration {
    Constant { name: Name, ty: Option<Type>, value: Expr, directives: Vec<Directive> },
    Type { name: Name, ty: Type },
    Variables(Variables),
    Routine(Routine),
}

#[derive(Debug)]
pub struct Variables {
    pub names: Vec<Name>,
    pub ty: Type,
    pub absolute: Option<Expr>,
    pub value: Option<Expr>,
    pub directives: Vec<Directive>,
}

/// `inline`, or `external name 'symbol'`.
#[derive(Debug)]
pub struct Directive {
    pub word: Name,
    pub symbol: Option<String>,
    pub bank: Bank,
}

/// Where in ROM a routine or a table goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Bank {
    #[default]
    Any,
    /// The one that is always mapped.
    Fixed,
    /// One of those that take turns.
    Window(u8),
}

impl Bank {
    pub fn window(self) -> Option<u8> {
        if let Self::Window(number) = self { Some(number) } else { None }
    }
}

#[derive(Debug)]
pub struct Routine {
    pub name: Name,
    /// `None` if it has a syntax error.
    pub heading: Option<Heading>,
    pub directives: Vec<Directive>,
    pub body: Option<Body>,
}

#[derive(Debug)]
pub struct Body {
    pub declarations: Vec<Arc<Declaration>>,
    pub statements: Vec<Statement>,
}

#[derive(Clone, Debug)]
pub struct Heading {
    pub parameters: Vec<(Mode, Group)>,
    pub result: Option<Type>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    Value,
    Const,
    Var,
    Out,
}

/// `A, B: byte`
#[derive(Clone, Debug)]
pub struct Group {
    pub names: Vec<Name>,
    pub ty: Type,
    /// The value of a parameter that a call leaves out.
    pub default: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct Type {
    pub kind: TypeKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum TypeKind {
    Error,
    Named {
        unit: Option<Name>,
        name: Name,
    },
    Subrange(Box<Expr>, Box<Expr>),
    Enum(Vec<(Name, Option<Expr>)>),
    /// An open array has no index types.
    Array(Vec<Type>, Box<Type>),
    Record(Vec<Group>),
    Set(Box<Type>),
    String(Box<Expr>),
    Pointer(Box<Type>),
    Routine(Box<Heading>),
    Pool(Box<Expr>, Box<Type>),
    /// `handle of Pool`
    Handle(Name),
}

#[derive(Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum StatementKind {
    Error,
    Block(Vec<Statement>),
    Assign(Expr, Expr),
    /// `X += 1`
    Update(Expr, Operator, Expr),
    Call(Expr),
    Break,
    Continue,
    /// A whole chain of `else if`, so that its length is no nesting.
    If(Vec<(Expr, Statement)>, Option<Box<Statement>>),
    Case(Expr, Vec<(Vec<Member>, Statement)>, Option<Vec<Statement>>),
    While(Expr, Box<Statement>),
    Repeat(Vec<Statement>, Expr),
    For {
        variable: Expr,
        start: Expr,
        limit: Expr,
        downward: bool,
        body: Box<Statement>,
    },
    ForIn {
        variable: Expr,
        collection: Expr,
        body: Box<Statement>,
    },
    With(Vec<Expr>, Box<Statement>),
    Asm(Vec<AsmPiece>),
}

#[derive(Clone, Debug)]
pub enum AsmPiece {
    Text(String),
    /// An operand that may be Pascal's: a name and the fields after it.
    Path(Vec<Name>),
}

/// A value or a range of values, in a set or a `case` label.
pub type Member = (Expr, Option<Expr>);

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
    /// The height of the tree once its operators are grouped.
    pub(super) height: u32,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Error,
    Integer(i128),
    /// In 256ths.
    Fixed(i128),
    Boolean(bool),
    Text(Vec<u8>),
    Name(Name),
    Field(Box<Expr>, Name),
    Index(Box<Expr>, Vec<Expr>),
    Call(Box<Expr>, Vec<Expr>),
    Dereference(Box<Expr>),
    Unary(Prefix, Box<Expr>),
    /// Operands and the operators between them, ungrouped, since precedence depends on their types.
    Chain(Vec<Expr>, Vec<Operator>),
    /// Parentheses around one expression, or around the elements of an array.
    List(Vec<Expr>),
    Record(Vec<(Name, Expr)>),
    Set(Vec<Member>),
    /// `X:Width`, in a call of `str`.
    Padded(Box<[Expr; 2]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prefix {
    Plus,
    Minus,
    Not,
    Address,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    /// `/`
    Divide,
    Div,
    Mod,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    In,
}

impl Operator {
    pub const SPELLINGS: [(&str, Self); 18] = [
        ("+", Self::Add),
        ("-", Self::Sub),
        ("*", Self::Mul),
        ("/", Self::Divide),
        ("div", Self::Div),
        ("mod", Self::Mod),
        ("and", Self::And),
        ("or", Self::Or),
        ("xor", Self::Xor),
        ("shl", Self::Shl),
        ("shr", Self::Shr),
        ("=", Self::Eq),
        ("<>", Self::Ne),
        ("<", Self::Lt),
        ("<=", Self::Le),
        (">", Self::Gt),
        (">=", Self::Ge),
        ("in", Self::In),
    ];

    pub fn spelling(self) -> &'static str {
        Self::SPELLINGS[self as usize].0
    }

    pub fn is_relation(self) -> bool {
        matches!(self, Self::Eq | Self::Ne | Self::Lt | Self::Le | Self::Gt | Self::Ge | Self::In)
    }
}

impl Expr {
    pub fn new(kind: ExprKind, span: Span) -> Self {
        fn tallest<'a>(children: impl IntoIterator<Item = &'a Expr>) -> u32 {
            children.into_iter().map(|child| child.height).max().unwrap_or(0)
        }
        let below = match &kind {
            ExprKind::Field(base, _) | ExprKind::Dereference(base) | ExprKind::Unary(_, base) => base.height,
            ExprKind::Index(base, list) | ExprKind::Call(base, list) => base.height.max(tallest(list)),
            ExprKind::Chain(operands, operators) => tallest(operands) + operators.len() as u32,
            ExprKind::List(list) => tallest(list),
            ExprKind::Padded(both) => tallest(&**both),
            ExprKind::Record(fields) => tallest(fields.iter().map(|field| &field.1)),
            ExprKind::Set(members) => {
                tallest(members.iter().flat_map(|(low, high)| high.iter().chain([low]))) + members.len() as u32
            }
            _ => 0,
        };
        Self { kind, span, height: below + 1 }
    }
}
