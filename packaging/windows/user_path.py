"""`user_path.py add|remove FOLDER` edits the user's PATH. NSIS would cut a long one short."""

import sys


def edited(path: str, folder: str, add: bool) -> str:
    entries = path.split(";") if path else []
    others = [entry for entry in entries if entry.rstrip("\\").casefold() != folder.casefold()]
    return ";".join([*others, folder] if add else others)


if __name__ == "__main__" and sys.platform == "win32":
    import winreg

    action, folder = sys.argv[1:]
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, "Environment") as key:
        try:
            before, kind = winreg.QueryValueEx(key, "Path")
        except FileNotFoundError:
            before, kind = "", winreg.REG_EXPAND_SZ
        if after := edited(before, folder, action == "add"):
            winreg.SetValueEx(key, "Path", 0, kind, after)
        elif before:
            winreg.DeleteValue(key, "Path")
