mod common;

use agentspoor_shell::{Dialect, touches};
use common::{check, check_in, setting};

fn check_code(cases: &[(&str, &str)]) {
    let wrap = |code: &str| format!("python3 - <<'EOF'\n{code}\nEOF");
    check_in(&setting(Some("/w"), Dialect::Posix), wrap, cases);
}

#[test]
fn ways_to_start_it() {
    check(&[
        (r#"python -c "open('a','w')"; python3.12 -uc 'open("b","w")'"#, "W:@a W:@b"),
        ("py -3 <<E\nopen('a','w')\nE\necho 'open(\"b\",\"w\")' | .venv/bin/python", "W:@a W:@b"),
        ("uv run --with x python -c 'open(\"a\",\"w\")'", "W:@a"),
        ("uv run --directory d - <<E\nopen('a','w')\nE", "W:@d/a"),
        ("conda run -n e python -c 'open(\"a\",\"w\")'; poetry run python x.py", "W:@a X:@x.py"),
        ("${PYTHON:-python3} -c 'open(\"a\",\"w\")'", "W:@a"),
        ("python -c 'import sys; open(sys.argv[2],\"w\")' -m a", "W:@a"),
        ("python - a b <<E\nimport sys\nfor p in sys.argv[1:]: open(p,'w')\nE", "W:@a W:@b"),
        ("F=a python -c 'import os; open(os.environ[\"F\"],\"w\")'", "W:@a"),
        ("f=a; python <<E\nn = $N\nopen('$f','w'); open(\"$HOME/b\",'w')\nE", "W:@a W:b"),
        ("python -c \"$(cat <<'E'\nopen('a','w')\nE\n)\"", "W:@a"),
        ("python -c 'import os; os.chdir(\"d\")'; rm a", "D:@a"),
    ]);
}

#[test]
fn reading_and_mentioning_are_not_writing() {
    check_code(&[
        (
            "import json\nprint(json.load(open('a')), open('b', 'rb'), open('c', encoding='w'))",
            "R:@a R:@b R:@c",
        ),
        ("# open('a','w')\nprint(\"open('b','w')\")\nif x == 'c.txt': pass", ""),
        ("'a'.replace('b.txt', 'c.txt'); s.replace('d.txt', 'e.txt'); xs.remove('f.txt')", ""),
        ("def unused():\n    open('a', 'w')", ""),
        ("s = open('a').read()\nopen('b', 'w').write(s + 'c.txt')", "R:@a W:@b"),
        ("import sys\nsys.stdout.write('a.txt'); f.write('b.txt'); json.dump(x, sys.stdout)", ""),
        (
            "import tempfile, os\nd = tempfile.mkdtemp()\nopen(os.path.join(d, n), 'w')\nos.unlink(tempfile.NamedTemporaryFile().name)",
            "",
        ),
        (
            "import tarfile, zipfile, io\ntarfile.open(fileobj=b, mode='w'); zipfile.ZipFile(io.BytesIO(), 'w'); tarfile.open('a', 'r:xz')",
            "R:@a",
        ),
        ("from mine import open\nopen('a', 'w')", ""),
    ]);
}

#[test]
fn writing() {
    check_code(&[
        ("open('a', mode='a'); open('b', 'r+'); open(file='c', mode='xb')", "W:@a W:@b W:@c"),
        (
            "from pathlib import Path as P\np = P('d') / 'a'\np.write_text(p.read_text())",
            "R:@d/a W:@d/a",
        ),
        (
            "import pathlib\np = pathlib.Path('a.c')\nt = p.with_suffix('.t')\nt.open('w')\nt.replace(p)",
            "W:@a.t M:@a.t W:@a.c",
        ),
        (
            "from pathlib import *\n(Path.home() / '.c' / 'a').unlink(); Path('d/e').parent.joinpath('b').touch()",
            "D:.c/a W:@d/b",
        ),
        (
            "import os as o, shutil\no.remove('a'); shutil.rmtree('d'); o.rename('b.c', 'c.c')",
            "D:@a D:@d+ M:@b.c W:@c.c",
        ),
        ("from shutil import copy\ncopy('a.c', 'd/')", "R:@a.c W:@d/a.c"),
        (
            "import fileinput\nfor l in fileinput.input('a', inplace=True): pass\nfileinput.input('b')",
            "W:@a R:@b",
        ),
        (
            "df.to_csv('a'); im.save('b.png'); torch.save(m, 'c.pt'); pd.read_csv('d.csv'); df.to_json()",
            "W:@a W:@b.png W:@c.pt R:@d.csv",
        ),
        (
            "import xml.etree.ElementTree as ET\nET.parse('a.xml').write('b.xml')",
            "R:@a.xml W:@b.xml",
        ),
        (
            "import os, subprocess\nos.system('rm a'); subprocess.run(['rm', 'b c'], cwd='d')",
            "D:@a D:@d/b c",
        ),
        (
            "import os\nos.chdir('d')\nwith open('a') as f, open('b', 'w') as g: pass",
            "R:@d/a W:@d/b",
        ),
        ("import zipfile\nzipfile.ZipFile('a.zip').extractall('d')", "R:@a.zip W:@d+?"),
    ]);
}

#[test]
fn constants() {
    check_code(&[
        (
            "d = 'x'\nfor p in (f'{d}/a', d + '/b', '%s/c' % d, '{}/{n}'.format(d, n='e')): open(p, 'w')",
            "W:@x/a W:@x/b W:@x/c W:@x/e",
        ),
        (
            "for p, s in {'a': 1, 'b': 2}.items(): open(p, 'w')\nfor p, _ in [('c', 1)]: open(p, 'w')",
            "W:@a W:@b W:@c",
        ),
        ("import os.path\nopen(os.path.join(os.path.expanduser('~'), '.c', 'a'), 'w')", "W:.c/a"),
        (
            "def sub(p, a, b='x'):\n    s = open(p).read()\n    open(p, 'w').write(s.replace(a, b))\nsub('a', 'b.c')\nsub(a=1, p='c')",
            "R:@a W:@a R:@c W:@c",
        ),
        (
            "def at(n): return 'd/' + n\ndef main(): open(at('a'), 'w'); main()\nif __name__ == '__main__': main()",
            "W:@d/a",
        ),
        (
            "class C:\n    def __init__(self, p): self.p = p\n    def go(self): open(self.p, 'w')\nC('a').go()",
            "W:@a",
        ),
        (
            "p = 'a'\ndef f():\n    global p\n    p = dict(k='b')['k']\nf()\nopen(p, 'w' if x else 'a')",
            "W:@b",
        ),
        ("xs = []\nxs.append('a')\n[open(x + '.c', 'w') for x in xs]", "W:@a.c"),
        ("p = 'a'\nopen(p)\np = 'b'\nopen(p, 'w')", "R:@a W:@b"),
        ("if x:\n    p = 'a'\nelse:\n    p = 'b'\nopen(p + '.c', 'w')", "W:@a.c W:@b.c"),
        ("open('a' if x else b(), 'w')", "W:@a W:/w+?"),
    ]);
}

#[test]
fn patterns_and_unknown_names() {
    check_code(&[
        ("import glob\nfor p in glob.glob('d/*.c'): open(p, 'w')", "W:@d/*.c!"),
        (
            "from pathlib import Path\nfor p in Path('d').rglob('*.c'):\n    if x: p.unlink()",
            "D:@d/**/*.c!?",
        ),
        (
            "import os\nfor r, _, fs in os.walk('d'):\n    for f in fs: os.remove(os.path.join(r, f))",
            "D:@d/**/*!",
        ),
        ("open(f'd/{n}.env', 'w'); open(p(), 'w'); x().write_text(a)", "W:@d/*.env!? W:/w+?"),
        ("print(open('d/a.c', 'w'", "W:@d/a.c?"),
    ]);
}

#[test]
fn written_text() {
    let all = touches(
        "python -c 'with open(\"f\", \"a\") as f: f.write(\"x\\n\"); print(1, file=f)'",
        None,
    )
    .unwrap();
    assert_eq!((all.len(), all[0].text.as_deref(), all[0].appends), (1, Some("x\n1\n"), true));
}
