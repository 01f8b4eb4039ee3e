<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="meadow" tilewidth="16" tileheight="16" tilecount="24" columns="8">
 <image source="../art/meadow.png" width="128" height="48"/>
 <tile id="0" type="solid"/>
 <tile id="1" type="solid"/>
 <tile id="2" type="solid"/>
 <tile id="3" type="solid"/>
 <tile id="4" type="solid"/>
 <tile id="5" type="solid"/>
 <tile id="6" type="stone">
  <properties>
   <property name="solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="7" type="crate">
  <properties>
   <property name="solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="8" type="ledge"/>
 <tile id="9" type="apple"/>
 <tile id="10" type="spikes"/>
 <tile id="11" type="spring">
  <properties>
   <property name="solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="12" type="goal"/>
 <tile id="13" type="goal"/>
 <tile id="14" type="lamp"/>
 <tile id="15" type="lit lamp"/>
</tileset>
