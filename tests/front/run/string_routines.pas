program StringRoutines;
{$include expect.inc}

type
  TShort = string[5];

const
  Names: array[0..2] of string = ('a', 'three', 'up');
  Walls: array[0..1, 1..4] of char = ('#..#', '#ab#');
  Ended: array[0..4] of char = 'hi';

var
  Text: string[30];
  Short: TShort;
  Row: array[0..1] of string[9];
  I, N: smallint;
  Far: longint;
  Letter: char;

function Changed: TShort;
begin
  Text := 'new';
  Result := '!';
end;

procedure Wrap(var Target: TShort; const Part: string);
begin
  Target := '<' + Part + '>';
end;

function Letters(const Lines: array of string): smallint;
var
  Line: smallint;
begin
  Result := 0;
  for Line := 0 to high(Lines) do inc(Result, length(Lines[Line]));
end;

begin
  Text := 'abcdef';
  Holds((copy(Text, 2, 3) = 'bcd') and (copy(Text, 5, maxint) = 'ef') and (copy(Text, 3) = 'cdef'));
  N := -1;
  Holds((copy(Text, N, 2) = 'ab') and (copy(Text, 2, N) = '') and (copy(Text, 7, 1) = '') and (copy(Text, 300, 1) = ''));
  Expect(pos('cd', Text), 3);
  Expect(pos('f', Text) + pos('fg', Text) + pos('', Text) + pos(Text + 'g', Text), 6);
  Expect(pos('aab', 'aaab'), 2);
  Holds(concat(Text, '-', 'x') = 'abcdef-x');
  Holds((upcase('a{z`' + Text) = 'A{Z`ABCDEF') and (lowercase('@AZ[') = '@az['));
  Letter := 'q';
  Holds((upcase(Letter) = 'Q') and (lowercase(Letter) = 'q') and (upcase('1') = '1'));
  Holds((stringofchar(Letter, 3) = 'qqq') and (stringofchar('-', 0) = ''));

  delete(Text, 2, 2);
  Holds(Text = 'adef');
  delete(Text, 0, 2);
  delete(Text, 5, 1);
  delete(Text, 1, N);
  delete(Text, 4, 300);
  Holds(Text = 'ade');
  insert('xy', Text, 2);
  insert('<', Text, N);
  insert('>', Text, 300);
  Holds(Text = '<axyde>');
  Short := 'abc';
  insert(Short, Short, 2);
  Holds(Short = 'aabcb');
  insert('123456', Short, 4);
  Holds(Short = 'aab12');
  setlength(Short, 2);
  Holds(Short = 'aa');

  str(N, Text);
  Holds(Text = '-1');
  str(N + 1:3, Text);
  Holds(Text = '  0');
  Far := low(longint);
  str(Far:4, Text);
  Holds(Text = '-2147483648');
  str(1234567, Short);
  Holds(Short = '12345');

  for I := 0 to 1 do Text := Walls[I];
  Holds((Text = '#ab#') and (Walls[0] = '#..#') and (Ended + '!' = 'hi!'));
  Expect(pos('b', Walls[1]) + Letters([Ended]), 5);

  { Joins whose destination is one of their parts. }
  Text := 'ab';
  Text := Text + 'c' + Text;
  Text := '(' + Text;
  Text += ')';
  Holds(Text = '(abcab)');
  Text := Text + Changed;
  Holds(Text = 'new!');
  Short := 'abcd';
  Wrap(Short, Short);
  Holds(Short = '<abcd');
  Row[0] := 'x';
  Row[1] := 'y';
  for I := 0 to 1 do Row[I] := Row[1] + Row[0] + Names[I];
  for I := 0 to 1 do Row[I] += '.';
  Holds((Row[0] = 'yxa.') and (Row[1] = 'yyxathree'));
  for I := 0 to 2 do Expect(length('>' + Names[I]), 1 + length(Names[I]));
  Expect(Letters(['one', 'b', '', 'two', 'three', 'four', 'five', 'six']), 23);
  Expect(Letters([Text + Text, 'b']), 9);
end.
