<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-pinscope">
    <comment>pinscope recording</comment>
    <icon name="pinscope"/>
    <glob pattern="*.pinscope"/>
    <magic priority="50"><match type="string" offset="0" value="PINSCOPE"/></magic>
  </mime-type>
</mime-info>
