{ The test fails unless both arguments are equal. }
procedure Expect(Actual, Wanted: longint); external;

procedure Holds(Claim: boolean); external;
