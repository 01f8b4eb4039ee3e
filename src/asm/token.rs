//! Tokens, and the keywords that start with a dot.

use super::names::Name;
use crate::object::{Binary, Unary};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    pub file: u16,
    pub column: u16,
    pub line: u32,
}

impl Position {
    pub fn same_line(self, other: Self) -> bool {
        self.line == other.line && self.file == other.file
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Token {
    pub kind: Kind,
    pub after_space: bool,
    /// A number, or the index of a name or string; 0 if the kind says all.
    pub value: u32,
    pub position: Position,
}

impl Token {
    pub fn name(self) -> Name {
        Name(self.value)
    }

    pub fn ends_line(self) -> bool {
        matches!(self.kind, Kind::LineEnd | Kind::End)
    }
}

/// Two tokens satisfy `.match` when their kinds are equal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    #[default]
    End,
    LineEnd,
    Identifier,
    CheapLocal,
    Number,
    Character,
    String,
    /// `:+` or `:--`; the value is the signed count.
    UnnamedLabel,
    A,
    X,
    Y,
    S,
    ForceZeroPage,
    ForceAbsolute,
    ForceFar,
    Operator(Binary),
    Not,
    BitNot,
    Dollar,
    Assign,
    Colon,
    DoubleColon,
    Dot,
    Comma,
    Hash,
    OpenParen,
    CloseParen,
    OpenBracket,
    CloseBracket,
    OpenBrace,
    CloseBrace,
    /// In a macro's body, a parameter by its number.
    Parameter,
    /// In a macro's body, a `.local` name by its number.
    MacroLocal,
    Directive(Directive),
    Condition(Condition),
    Function(Function),
    /// A function such as `.lobyte` that applies an operator.
    Part(Unary),
    TokenFunction(TokenFunction),
}

impl Kind {
    pub const EQUALS: Kind = Kind::Operator(Binary::Equal);
    pub const STAR: Kind = Kind::Operator(Binary::Multiply);

    /// Whether this keyword came after cc65 2.19, so that older sources may use its name for their own macros.
    pub fn is_recent(self) -> bool {
        use Directive::*;
        matches!(
            self,
            Kind::Directive(Literal | ReferTo | PushCharmap | PopCharmap | P02X)
                | Kind::Function(Function::Capability)
                | Kind::Condition(Condition::IfP02X)
        )
    }
}

macro_rules! keywords {
    (
        $($(#[$doc:meta])* $group:ident { $($variant:ident $($name:literal)+),+ })+ ;
        $($other:literal => $kind:expr),+
    ) => {
        $($(#[$doc])* #[derive(Clone, Copy, Debug, PartialEq, Eq)] pub enum $group { $($variant),+ })+

        /// The keyword that a lower-case word after a dot stands for.
        pub fn keyword(word: &str) -> Option<Kind> {
            Some(match word {
                $($($($name)|+ => Kind::$group($group::$variant),)+)+
                $($other => $kind,)+
                _ => return None,
            })
        }

        pub const KEYWORDS: &[&str] = &[$($($($name,)+)+)+ $($other),+];
    };
}

keywords! {
    Directive {
        A16 "a16", A8 "a8", Addr "addr", Align "align", Asciiz "asciiz", Assert "assert", AutoImport "autoimport",
        BankBytes "bankbytes", Bss "bss", Byte "byte" "byt", Case "case", Charmap "charmap", Code "code",
        Condes "condes", Constructor "constructor", Data "data", Dbg "dbg", Dbyt "dbyt", DebugInfo "debuginfo",
        Define "define", DelMacro "delmacro" "delmac", Destructor "destructor", Dword "dword", End "end",
        EndEnum "endenum", EndMacro "endmacro" "endmac", EndProc "endproc", EndRepeat "endrepeat" "endrep",
        EndScope "endscope", EndStruct "endstruct", EndUnion "endunion", Enum "enum", Error "error",
        ExitMacro "exitmacro" "exitmac", Export "export", ExportZp "exportzp", FarAddr "faraddr", Fatal "fatal",
        Feature "feature", FileOpt "fileopt" "fopt", ForceImport "forceimport", ForceWord "forceword",
        Global "global", GlobalZp "globalzp", HiBytes "hibytes", I16 "i16", I8 "i8", Import "import",
        ImportZp "importzp", IncBin "incbin", Include "include", Interruptor "interruptor", LineCont "linecont",
        List "list", ListBytes "listbytes", Literal "literal", LoBytes "lobytes", Local "local",
        LocalChar "localchar", MacPack "macpack", Macro "macro" "mac", Null "null", Org "org", Out "out", P02 "p02",
        P02X "p02x", P4510 "p4510", P816 "p816", PageLength "pagelength" "pagelen", PC02 "pc02",
        PopCharmap "popcharmap", PopCpu "popcpu", PopSeg "popseg", Proc "proc", PSC02 "psc02",
        PushCharmap "pushcharmap", PushCpu "pushcpu", PushSeg "pushseg", ReferTo "referto" "refto", Reloc "reloc",
        Repeat "repeat", Res "res", RoData "rodata", Scope "scope", Segment "segment", Set "set", SetCpu "setcpu",
        Smart "smart", Struct "struct", Tag "tag", Undefine "undefine" "undef", Union "union", Warning "warning",
        Word "word", ZeroPage "zeropage"
    }
    Condition {
        Else "else", ElseIf "elseif", EndIf "endif", If "if", IfBlank "ifblank", IfConst "ifconst", IfDef "ifdef",
        IfNotBlank "ifnblank", IfNotConst "ifnconst", IfNotDef "ifndef", IfNotRef "ifnref", IfP02 "ifp02",
        IfP02X "ifp02x", IfP4510 "ifp4510", IfP816 "ifp816", IfPC02 "ifpc02", IfPSC02 "ifpsc02", IfRef "ifref"
    }
    /// A function or variable that gives a number.
    Function {
        AddrSize "addrsize", ASize "asize", Blank "blank", Capability "capability" "cap", Const "const", Cpu "cpu",
        Defined "defined" "def", DefinedMacro "definedmacro", ISize "isize", IsMnemonic "ismnemonic" "ismnem",
        Match "match", Max "max", Min "min", ParamCount "paramcount", Referenced "referenced" "ref", SizeOf "sizeof",
        StrAt "strat", StrLen "strlen", TCount "tcount", Time "time", Version "version", XMatch "xmatch"
    }
    /// A function that gives tokens, wherever it stands.
    TokenFunction {
        Concat "concat", Ident "ident", Left "left", Mid "mid", Right "right", Sprintf "sprintf", String "string"
    };
    "and" => Kind::Operator(Binary::And),
    "or" => Kind::Operator(Binary::Or),
    "xor" => Kind::Operator(Binary::Xor),
    "not" => Kind::Not,
    "bitand" => Kind::Operator(Binary::BitAnd),
    "bitor" => Kind::Operator(Binary::BitOr),
    "bitxor" => Kind::Operator(Binary::BitXor),
    "bitnot" => Kind::BitNot,
    "mod" => Kind::Operator(Binary::Modulo),
    "shl" => Kind::Operator(Binary::ShiftLeft),
    "shr" => Kind::Operator(Binary::ShiftRight),
    "bank" => Kind::Part(Unary::Bank),
    "lobyte" => Kind::Part(Unary::Byte0),
    "hibyte" => Kind::Part(Unary::Byte1),
    "bankbyte" => Kind::Part(Unary::Byte2),
    "loword" => Kind::Part(Unary::Word0),
    "hiword" => Kind::Part(Unary::Word1)
}
