<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-bdx-plant">
    <comment>BDX plant</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <icon name="bdx"/>
    <glob pattern="*.bdx"/>
  </mime-type>
</mime-info>
