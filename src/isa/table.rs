//! The opcode table, in alphabetical order. A row is a mnemonic, the flags it may change and, for each set
//! of CPUs, its encodings: mode, opcode and base cycles (8-bit registers, no page crossed, branch not taken).

use super::{Cpu, Encoding, Flags, Mode, Row};

macro_rules! instructions {
    ($(
        $variant:ident $name:literal $flags:ident $([$cpus:ident: $($mode:ident $opcode:literal $cycles:literal),+])+
    )+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Mnemonic { $($variant),+ }

        pub(super) const ROWS: &[Row] = &[$(Row {
            mnemonic: Mnemonic::$variant,
            name: $name,
            flags: Flags::$flags,
            encodings: &[$($(($cpus, $mode, Encoding { opcode: $opcode, cycles: $cycles })),+),+],
        }),+];
    };
}

const ALL: &[Cpu] = &Cpu::ALL;
const UNDOC: &[Cpu] = &[Cpu::M6502X];
const CMOS: &[Cpu] = &[Cpu::M65SC02, Cpu::M65C02, Cpu::W65816];
const BITS: &[Cpu] = &[Cpu::M65C02];
const WDC: &[Cpu] = &[Cpu::M65C02, Cpu::W65816];
const W816: &[Cpu] = &[Cpu::W65816];

const IMP: Mode = Mode::Implied;
const ACC: Mode = Mode::Accumulator;
const IMM: Mode = Mode::Immediate;
const ZP: Mode = Mode::ZeroPage;
const ZPX: Mode = Mode::ZeroPageX;
const ZPY: Mode = Mode::ZeroPageY;
const ABS: Mode = Mode::Absolute;
const ABX: Mode = Mode::AbsoluteX;
const ABY: Mode = Mode::AbsoluteY;
const IND: Mode = Mode::Indirect;
const IZX: Mode = Mode::IndirectX;
const IZY: Mode = Mode::IndirectY;
const REL: Mode = Mode::Relative;
const IZP: Mode = Mode::ZeroPageIndirect;
const IAX: Mode = Mode::AbsoluteIndirectX;
const ZPR: Mode = Mode::ZeroPageRelative;
const LNG: Mode = Mode::Long;
const LNX: Mode = Mode::LongX;
const ILZ: Mode = Mode::IndirectLong;
const ILY: Mode = Mode::IndirectLongY;
const ILA: Mode = Mode::AbsoluteIndirectLong;
const STK: Mode = Mode::Stack;
const ISY: Mode = Mode::StackIndirectY;
const RLL: Mode = Mode::RelativeLong;
const BLK: Mode = Mode::BlockMove;

instructions! {
    Adc "adc" NVZC [ALL: IMM 0x69 2, ZP 0x65 3, ZPX 0x75 4, ABS 0x6D 4, ABX 0x7D 4, ABY 0x79 4, IZX 0x61 6, IZY 0x71 5]
        [CMOS: IZP 0x72 5] [W816: LNG 0x6F 5, LNX 0x7F 5, ILZ 0x67 6, ILY 0x77 6, STK 0x63 4, ISY 0x73 7]
    Alr "alr" NZC [UNDOC: IMM 0x4B 2]
    Anc "anc" NZC [UNDOC: IMM 0x0B 2]
    And "and" NZ [ALL: IMM 0x29 2, ZP 0x25 3, ZPX 0x35 4, ABS 0x2D 4, ABX 0x3D 4, ABY 0x39 4, IZX 0x21 6, IZY 0x31 5]
        [CMOS: IZP 0x32 5] [W816: LNG 0x2F 5, LNX 0x3F 5, ILZ 0x27 6, ILY 0x37 6, STK 0x23 4, ISY 0x33 7]
    Ane "ane" NZ [UNDOC: IMM 0x8B 2]
    Arr "arr" NVZC [UNDOC: IMM 0x6B 2]
    Asl "asl" NZC [ALL: ACC 0x0A 2, ZP 0x06 5, ZPX 0x16 6, ABS 0x0E 6, ABX 0x1E 7]
    Axs "axs" NZC [UNDOC: IMM 0xCB 2]
    Bbr0 "bbr0" NONE [BITS: ZPR 0x0F 5]
    Bbr1 "bbr1" NONE [BITS: ZPR 0x1F 5]
    Bbr2 "bbr2" NONE [BITS: ZPR 0x2F 5]
    Bbr3 "bbr3" NONE [BITS: ZPR 0x3F 5]
    Bbr4 "bbr4" NONE [BITS: ZPR 0x4F 5]
    Bbr5 "bbr5" NONE [BITS: ZPR 0x5F 5]
    Bbr6 "bbr6" NONE [BITS: ZPR 0x6F 5]
    Bbr7 "bbr7" NONE [BITS: ZPR 0x7F 5]
    Bbs0 "bbs0" NONE [BITS: ZPR 0x8F 5]
    Bbs1 "bbs1" NONE [BITS: ZPR 0x9F 5]
    Bbs2 "bbs2" NONE [BITS: ZPR 0xAF 5]
    Bbs3 "bbs3" NONE [BITS: ZPR 0xBF 5]
    Bbs4 "bbs4" NONE [BITS: ZPR 0xCF 5]
    Bbs5 "bbs5" NONE [BITS: ZPR 0xDF 5]
    Bbs6 "bbs6" NONE [BITS: ZPR 0xEF 5]
    Bbs7 "bbs7" NONE [BITS: ZPR 0xFF 5]
    Bcc "bcc" NONE [ALL: REL 0x90 2]
    Bcs "bcs" NONE [ALL: REL 0xB0 2]
    Beq "beq" NONE [ALL: REL 0xF0 2]
    Bit "bit" NVZ [ALL: ZP 0x24 3, ABS 0x2C 4] [CMOS: IMM 0x89 2, ZPX 0x34 4, ABX 0x3C 4]
    Bmi "bmi" NONE [ALL: REL 0x30 2]
    Bne "bne" NONE [ALL: REL 0xD0 2]
    Bpl "bpl" NONE [ALL: REL 0x10 2]
    Bra "bra" NONE [CMOS: REL 0x80 3]
    Brk "brk" I [ALL: IMP 0x00 7] [W816: ZP 0x00 7]
    Brl "brl" NONE [W816: RLL 0x82 4]
    Bvc "bvc" NONE [ALL: REL 0x50 2]
    Bvs "bvs" NONE [ALL: REL 0x70 2]
    Clc "clc" C [ALL: IMP 0x18 2]
    Cld "cld" D [ALL: IMP 0xD8 2]
    Cli "cli" I [ALL: IMP 0x58 2]
    Clv "clv" V [ALL: IMP 0xB8 2]
    Cmp "cmp" NZC [ALL: IMM 0xC9 2, ZP 0xC5 3, ZPX 0xD5 4, ABS 0xCD 4, ABX 0xDD 4, ABY 0xD9 4, IZX 0xC1 6, IZY 0xD1 5]
        [CMOS: IZP 0xD2 5] [W816: LNG 0xCF 5, LNX 0xDF 5, ILZ 0xC7 6, ILY 0xD7 6, STK 0xC3 4, ISY 0xD3 7]
    Cop "cop" I [W816: ZP 0x02 7]
    Cpx "cpx" NZC [ALL: IMM 0xE0 2, ZP 0xE4 3, ABS 0xEC 4]
    Cpy "cpy" NZC [ALL: IMM 0xC0 2, ZP 0xC4 3, ABS 0xCC 4]
    Dcp "dcp" NZC [UNDOC: ZP 0xC7 5, ZPX 0xD7 6, ABS 0xCF 6, ABX 0xDF 7, ABY 0xDB 7, IZX 0xC3 8, IZY 0xD3 8]
    Dea "dea" NZ [CMOS: IMP 0x3A 2]
    Dec "dec" NZ [ALL: ZP 0xC6 5, ZPX 0xD6 6, ABS 0xCE 6, ABX 0xDE 7] [CMOS: ACC 0x3A 2]
    Dex "dex" NZ [ALL: IMP 0xCA 2]
    Dey "dey" NZ [ALL: IMP 0x88 2]
    Eor "eor" NZ [ALL: IMM 0x49 2, ZP 0x45 3, ZPX 0x55 4, ABS 0x4D 4, ABX 0x5D 4, ABY 0x59 4, IZX 0x41 6, IZY 0x51 5]
        [CMOS: IZP 0x52 5] [W816: LNG 0x4F 5, LNX 0x5F 5, ILZ 0x47 6, ILY 0x57 6, STK 0x43 4, ISY 0x53 7]
    Ina "ina" NZ [CMOS: IMP 0x1A 2]
    Inc "inc" NZ [ALL: ZP 0xE6 5, ZPX 0xF6 6, ABS 0xEE 6, ABX 0xFE 7] [CMOS: ACC 0x1A 2]
    Inx "inx" NZ [ALL: IMP 0xE8 2]
    Iny "iny" NZ [ALL: IMP 0xC8 2]
    Isc "isc" NVZC [UNDOC: ZP 0xE7 5, ZPX 0xF7 6, ABS 0xEF 6, ABX 0xFF 7, ABY 0xFB 7, IZX 0xE3 8, IZY 0xF3 8]
    Jam "jam" NONE [UNDOC: IMP 0x02 2]
    Jml "jml" NONE [W816: LNG 0x5C 4, ILA 0xDC 6]
    Jmp "jmp" NONE [ALL: ABS 0x4C 3, IND 0x6C 5] [CMOS: IAX 0x7C 6] [W816: LNG 0x5C 4, ILA 0xDC 6]
    Jsl "jsl" NONE [W816: LNG 0x22 8]
    Jsr "jsr" NONE [ALL: ABS 0x20 6] [W816: LNG 0x22 8, IAX 0xFC 8]
    Las "las" NZ [UNDOC: ABY 0xBB 4]
    Lax "lax" NZ [UNDOC: IMM 0xAB 2, ZP 0xA7 3, ZPY 0xB7 4, ABS 0xAF 4, ABY 0xBF 4, IZX 0xA3 6, IZY 0xB3 5]
    Lda "lda" NZ [ALL: IMM 0xA9 2, ZP 0xA5 3, ZPX 0xB5 4, ABS 0xAD 4, ABX 0xBD 4, ABY 0xB9 4, IZX 0xA1 6, IZY 0xB1 5]
        [CMOS: IZP 0xB2 5] [W816: LNG 0xAF 5, LNX 0xBF 5, ILZ 0xA7 6, ILY 0xB7 6, STK 0xA3 4, ISY 0xB3 7]
    Ldx "ldx" NZ [ALL: IMM 0xA2 2, ZP 0xA6 3, ZPY 0xB6 4, ABS 0xAE 4, ABY 0xBE 4]
    Ldy "ldy" NZ [ALL: IMM 0xA0 2, ZP 0xA4 3, ZPX 0xB4 4, ABS 0xAC 4, ABX 0xBC 4]
    Lsr "lsr" NZC [ALL: ACC 0x4A 2, ZP 0x46 5, ZPX 0x56 6, ABS 0x4E 6, ABX 0x5E 7]
    Mvn "mvn" NONE [W816: BLK 0x54 7]
    Mvp "mvp" NONE [W816: BLK 0x44 7]
    Nop "nop" NONE [ALL: IMP 0xEA 2] [UNDOC: IMM 0x80 2, ZP 0x04 3, ZPX 0x14 4, ABS 0x0C 4, ABX 0x1C 4]
    Ora "ora" NZ [ALL: IMM 0x09 2, ZP 0x05 3, ZPX 0x15 4, ABS 0x0D 4, ABX 0x1D 4, ABY 0x19 4, IZX 0x01 6, IZY 0x11 5]
        [CMOS: IZP 0x12 5] [W816: LNG 0x0F 5, LNX 0x1F 5, ILZ 0x07 6, ILY 0x17 6, STK 0x03 4, ISY 0x13 7]
    Pea "pea" NONE [W816: ABS 0xF4 5]
    Pei "pei" NONE [W816: IZP 0xD4 6]
    Per "per" NONE [W816: RLL 0x62 6]
    Pha "pha" NONE [ALL: IMP 0x48 3]
    Phb "phb" NONE [W816: IMP 0x8B 3]
    Phd "phd" NONE [W816: IMP 0x0B 4]
    Phk "phk" NONE [W816: IMP 0x4B 3]
    Php "php" NONE [ALL: IMP 0x08 3]
    Phx "phx" NONE [CMOS: IMP 0xDA 3]
    Phy "phy" NONE [CMOS: IMP 0x5A 3]
    Pla "pla" NZ [ALL: IMP 0x68 4]
    Plb "plb" NZ [W816: IMP 0xAB 4]
    Pld "pld" NZ [W816: IMP 0x2B 5]
    Plp "plp" EVERY [ALL: IMP 0x28 4]
    Plx "plx" NZ [CMOS: IMP 0xFA 4]
    Ply "ply" NZ [CMOS: IMP 0x7A 4]
    Rep "rep" EVERY [W816: IMM 0xC2 3]
    Rla "rla" NZC [UNDOC: ZP 0x27 5, ZPX 0x37 6, ABS 0x2F 6, ABX 0x3F 7, ABY 0x3B 7, IZX 0x23 8, IZY 0x33 8]
    Rmb0 "rmb0" NONE [BITS: ZP 0x07 5]
    Rmb1 "rmb1" NONE [BITS: ZP 0x17 5]
    Rmb2 "rmb2" NONE [BITS: ZP 0x27 5]
    Rmb3 "rmb3" NONE [BITS: ZP 0x37 5]
    Rmb4 "rmb4" NONE [BITS: ZP 0x47 5]
    Rmb5 "rmb5" NONE [BITS: ZP 0x57 5]
    Rmb6 "rmb6" NONE [BITS: ZP 0x67 5]
    Rmb7 "rmb7" NONE [BITS: ZP 0x77 5]
    Rol "rol" NZC [ALL: ACC 0x2A 2, ZP 0x26 5, ZPX 0x36 6, ABS 0x2E 6, ABX 0x3E 7]
    Ror "ror" NZC [ALL: ACC 0x6A 2, ZP 0x66 5, ZPX 0x76 6, ABS 0x6E 6, ABX 0x7E 7]
    Rra "rra" NVZC [UNDOC: ZP 0x67 5, ZPX 0x77 6, ABS 0x6F 6, ABX 0x7F 7, ABY 0x7B 7, IZX 0x63 8, IZY 0x73 8]
    Rti "rti" EVERY [ALL: IMP 0x40 6]
    Rtl "rtl" NONE [W816: IMP 0x6B 6]
    Rts "rts" NONE [ALL: IMP 0x60 6]
    Sax "sax" NONE [UNDOC: ZP 0x87 3, ZPY 0x97 4, ABS 0x8F 4, IZX 0x83 6]
    Sbc "sbc" NVZC [ALL: IMM 0xE9 2, ZP 0xE5 3, ZPX 0xF5 4, ABS 0xED 4, ABX 0xFD 4, ABY 0xF9 4, IZX 0xE1 6, IZY 0xF1 5]
        [CMOS: IZP 0xF2 5] [W816: LNG 0xEF 5, LNX 0xFF 5, ILZ 0xE7 6, ILY 0xF7 6, STK 0xE3 4, ISY 0xF3 7]
    Sec "sec" C [ALL: IMP 0x38 2]
    Sed "sed" D [ALL: IMP 0xF8 2]
    Sei "sei" I [ALL: IMP 0x78 2]
    Sep "sep" EVERY [W816: IMM 0xE2 3]
    Sha "sha" NONE [UNDOC: ABY 0x9F 5, IZY 0x93 6]
    Shx "shx" NONE [UNDOC: ABY 0x9E 5]
    Shy "shy" NONE [UNDOC: ABX 0x9C 5]
    Slo "slo" NZC [UNDOC: ZP 0x07 5, ZPX 0x17 6, ABS 0x0F 6, ABX 0x1F 7, ABY 0x1B 7, IZX 0x03 8, IZY 0x13 8]
    Smb0 "smb0" NONE [BITS: ZP 0x87 5]
    Smb1 "smb1" NONE [BITS: ZP 0x97 5]
    Smb2 "smb2" NONE [BITS: ZP 0xA7 5]
    Smb3 "smb3" NONE [BITS: ZP 0xB7 5]
    Smb4 "smb4" NONE [BITS: ZP 0xC7 5]
    Smb5 "smb5" NONE [BITS: ZP 0xD7 5]
    Smb6 "smb6" NONE [BITS: ZP 0xE7 5]
    Smb7 "smb7" NONE [BITS: ZP 0xF7 5]
    Sre "sre" NZC [UNDOC: ZP 0x47 5, ZPX 0x57 6, ABS 0x4F 6, ABX 0x5F 7, ABY 0x5B 7, IZX 0x43 8, IZY 0x53 8]
    Sta "sta" NONE [ALL: ZP 0x85 3, ZPX 0x95 4, ABS 0x8D 4, ABX 0x9D 5, ABY 0x99 5, IZX 0x81 6, IZY 0x91 6]
        [CMOS: IZP 0x92 5] [W816: LNG 0x8F 5, LNX 0x9F 5, ILZ 0x87 6, ILY 0x97 6, STK 0x83 4, ISY 0x93 7]
    Stp "stp" NONE [WDC: IMP 0xDB 3]
    Stx "stx" NONE [ALL: ZP 0x86 3, ZPY 0x96 4, ABS 0x8E 4]
    Sty "sty" NONE [ALL: ZP 0x84 3, ZPX 0x94 4, ABS 0x8C 4]
    Stz "stz" NONE [CMOS: ZP 0x64 3, ZPX 0x74 4, ABS 0x9C 4, ABX 0x9E 5]
    Tas "tas" NONE [UNDOC: ABY 0x9B 5] [W816: IMP 0x1B 2]
    Tax "tax" NZ [ALL: IMP 0xAA 2]
    Tay "tay" NZ [ALL: IMP 0xA8 2]
    Tcd "tcd" NZ [W816: IMP 0x5B 2]
    Tcs "tcs" NONE [W816: IMP 0x1B 2]
    Tdc "tdc" NZ [W816: IMP 0x7B 2]
    Trb "trb" Z [CMOS: ZP 0x14 5, ABS 0x1C 6]
    Tsb "tsb" Z [CMOS: ZP 0x04 5, ABS 0x0C 6]
    Tsc "tsc" NZ [W816: IMP 0x3B 2]
    Tsx "tsx" NZ [ALL: IMP 0xBA 2]
    Txa "txa" NZ [ALL: IMP 0x8A 2]
    Txs "txs" NONE [ALL: IMP 0x9A 2]
    Txy "txy" NZ [W816: IMP 0x9B 2]
    Tya "tya" NZ [ALL: IMP 0x98 2]
    Tyx "tyx" NZ [W816: IMP 0xBB 2]
    Wai "wai" NONE [WDC: IMP 0xCB 3]
    Wdm "wdm" NONE [W816: ZP 0x42 2]
    Xba "xba" NZ [W816: IMP 0xEB 3]
    Xce "xce" C [W816: IMP 0xFB 2]
}
