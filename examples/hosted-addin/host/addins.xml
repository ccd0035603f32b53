<?xml version="1.0" encoding="utf-8"?>
<AddIns>
  <AddIn Name="Doors" Assembly="installed/Doors.dll" />
  <AddIn Name="Walls" Assembly="installed/Walls.dll" />
</AddIns>
