{ The unit Sprites for other languages. The build keeps the routines that the linked files name. }

function sprite_create(Animation: TAnimation; X, Y: smallint): TSprite; {$ifdef FOR_C} cdecl; {$endif} public;
begin
  Result := CreateSprite(Animation, X, Y);
end;

function sprite_create_child(Parent: TSprite; Animation: TAnimation; X, Y: smallint): TSprite;
  {$ifdef FOR_C} cdecl; {$endif} public;
begin
  Result := CreateChild(Parent, Animation, X, Y);
end;

procedure sprite_dispose(S: TSprite); {$ifdef FOR_C} cdecl; {$endif} public;
begin
  DisposeSprite(S);
end;

function sprite_exists(S: TSprite): boolean; {$ifdef FOR_C} cdecl; {$endif} public;
begin
  Result := SpriteExists(S);
end;

procedure sprite_set_position(S: TSprite; X, Y: smallint); {$ifdef FOR_C} cdecl; {$endif} public;
begin
  SetPosition(S, X, Y);
end;

procedure sprite_move_by(S: TSprite; X, Y: fixed); {$ifdef FOR_C} cdecl; {$endif} public;
begin
  MoveBy(S, X, Y);
end;

procedure sprite_set_velocity(S: TSprite; X, Y: fixed); {$ifdef FOR_C} cdecl; {$endif} public;
begin
  SetVelocity(S, X, Y);
end;

procedure sprite_set_acceleration(S: TSprite; X, Y: fixed); {$ifdef FOR_C} cdecl; {$endif} public;
begin
  SetAcceleration(S, X, Y);
end;

function sprite_x(S: TSprite): smallint; {$ifdef FOR_C} cdecl; {$endif} public;
begin
  Result := SpriteX(S);
end;

function sprite_y(S: TSprite): smallint; {$ifdef FOR_C} cdecl; {$endif} public;
begin
  Result := SpriteY(S);
end;

procedure sprite_play(S: TSprite; Animation: TAnimation); {$ifdef FOR_C} cdecl; {$endif} public;
begin
  Play(S, Animation);
end;

function sprite_finished(S: TSprite): boolean; {$ifdef FOR_C} cdecl; {$endif} public;
begin
  Result := AnimationFinished(S);
end;

procedure sprite_set_visible(S: TSprite; Visible: byte); {$ifdef FOR_C} cdecl; {$endif} public;
begin
  SetVisible(S, Visible <> 0);
end;

procedure sprite_set_flip_x(S: TSprite; Flipped: byte); {$ifdef FOR_C} cdecl; {$endif} public;
begin
  SetFlipX(S, Flipped <> 0);
end;

procedure sprite_set_flip_y(S: TSprite; Flipped: byte); {$ifdef FOR_C} cdecl; {$endif} public;
begin
  SetFlipY(S, Flipped <> 0);
end;

procedure sprite_set_palette(S: TSprite; Palette: byte); {$ifdef FOR_C} cdecl; {$endif} public;
begin
  SetPalette(S, Palette);
end;

procedure sprite_set_z(S: TSprite; Z: byte); {$ifdef FOR_C} cdecl; {$endif} public;
begin
  SetZ(S, min(Z, high(TZ)));
end;

procedure sprite_set_angle(S: TSprite; Angle: byte); {$ifdef FOR_C} cdecl; {$endif} public;
begin
  SetAngle(S, Angle);
end;

procedure sprite_set_scale(S: TSprite; Scale: fixed); {$ifdef FOR_C} cdecl; {$endif} public;
begin
  SetScale(S, Scale);
end;

function sprite_touches(S, Other: TSprite): boolean; {$ifdef FOR_C} cdecl; {$endif} public;
begin
  Result := Touches(S, Other);
end;

procedure sprites_update; {$ifdef FOR_C} cdecl; {$endif} public;
begin
  UpdateSprites;
end;

procedure sprites_draw; {$ifdef FOR_C} cdecl; {$endif} public;
begin
  DrawSprites;
end;
