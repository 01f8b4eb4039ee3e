<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="valley" tilewidth="16" tileheight="16" tilecount="16" columns="8">
 <image source="../art/valley.png" width="128" height="32"/>
 <tile id="0" type="solid"/>
 <tile id="1" type="solid"/>
 <tile id="2" type="solid"/>
 <tile id="3" type="solid"/>
 <tile id="4" type="solid"/>
 <tile id="5" type="star"/>
 <tile id="15" type="solid"/>
</tileset>
