program TextAndSets;
{$include expect.inc}
type
  TKey = (Up, Down, Left, Right);
  TKeys = set of TKey;
const
  Vowels = ['a', 'e', 'i'] + ['o', 'u'];
  Sideways: TKeys = [Left..Right];
  Names: array[0..1] of string[5] = ('It''s', 'é'#10);
var
  Name: string[8];
  Short: string[2];
  Keys: TKeys;
  Letters: set of char;
  Few: set of 0..20;
  Many: set of 0..100;
  N: smallint;
  C: char;

function Twice(S: string): string;
begin
  S := S + S;
  Result := S;
end;

begin
  Name := 'ab';
  C := '!';
  Name := Name + C + Twice(Name) + 'xyz';
  Holds(Name = 'ab!ababx');
  Short := Name;
  Holds((Short = 'ab') and (Short < Name) and ('b' > Name) and (Names[0] <> ''));
  Expect(length(Names[0]) + ord(Names[1][1]), 237);
  Name := '';
  Expect(length(Name), 0);
  Keys := Sideways + [Up];
  exclude(Keys, Left);
  Holds((Keys = [Up, Right]) and not (Down in Keys) and ([Up] <= Keys) and (Keys * Sideways <> []));
  Letters := ['a'..'f', C] - Vowels;
  include(Letters, 'z');
  Holds(('b' in Letters) and (C in Letters) and not ('e' in Letters) and ('z' in Letters));
  Holds((Letters >= ['b'..'d']) and (Letters <> Vowels));
  N := 18;
  Few := [1, N..N + 2];
  Many := Few + [N * 5];
  Holds((90 in Many) and (20 in Many) and not (N + 256 in Few) and not (-N in Many));
  Few := Many - [90, 1];
  Holds(Few = [18..20]);
  for C in Letters do inc(N);
  Expect(N, 24);
end.
