mod common;

use agentspoor_shell::{Dialect, touches_in};
use common::{check, check_in, setting};

fn check_as(dialect: Dialect, cases: &[(&str, &str)]) {
    check_in(&setting(Some(r"C:\w"), dialect), str::to_owned, cases);
}

#[test]
fn cmdlets() {
    check_as(
        Dialect::PowerShell,
        &[
            (
                r"Set-Content -Path d\a -Value b; add-content -Val x b; 'x' | Out-File -Enc utf8 c",
                "W:@d/a W:@b W:@c",
            ),
            (
                "sc -LiteralPath:a x; Clear-Content b; x | Tee-Object c | Export-Csv -NoTypeInformation e",
                "W:@a W:@b W:@c W:@e",
            ),
            (
                "New-Item -ItemType Directory d; ni a -Force; New-Item -Path d -Name b -Type File",
                "W:@a W:@d/b",
            ),
            (
                "Remove-Item a, 'b c' -Force -ErrorAction Stop; rm -r -fo d; del e -WhatIf; ri Env:X",
                "D:@a D:@b c D:@d+",
            ),
            (
                r"Move-Item a.c b.c; Copy-Item -Dest d\ -Path c.c; ren d\e.c f.c",
                "M:@a.c W:@b.c R:@c.c W:@d/c.c M:@d/e.c W:@d/f.c",
            ),
            (
                "iwr https://h/x -OutFile a; Expand-Archive b.zip -DestinationPath d",
                "W:@a R:@b.zip W:@d+?",
            ),
            (
                "Get-Content a -Tail 5; Select-String -Pattern x.c -Path b; Test-Path c; Write-Host e",
                "R:@a R:@b",
            ),
            ("(Get-Content a -Raw) -replace 'b', 'c' | Set-Content a", "R:@a W:@a"),
            (
                "gci d -Recurse -Filter *.o | Remove-Item; ls *.c | ? { $_.Length } | % { rm $_.FullName }",
                "D:@d/**/*.o! D:@*.c!?",
            ),
            ("Remove-Item d -Recurse -Include *.o; Get-ChildItem e", "D:@d/**/*.o!"),
            ("$p = @{ Path = 'a'; Value = 'b' }; Set-Content @p; rm $p.Value", "W:@a D:@b"),
            (
                r"[IO.File]::WriteAllText('a', [System.IO.File]::ReadAllText('b')); $x.Save('c.xml')",
                "R:@b W:@a W:@c.xml",
            ),
            (
                "rm -rf d; curl.exe -o a u; git checkout -- .\\b.c; & python -c \"open('c','w')\"",
                "D:@d+ W:@a W:@b.c W:@c",
            ),
            ("@'\nopen('a', 'w')\n'@ | python -", "W:@a"),
        ],
    );
}

#[test]
fn language() {
    check_as(
        Dialect::PowerShell,
        &[
            (
                "x > a 2>&1; x >>b 2>$null; x *> c; x > $null # > d\n<# rm e #> echo 'rm f'",
                "W:@a W:@b W:@c",
            ),
            (r#"rm $env:USERPROFILE\.c\a, "$HOME\b", ~\c, "${env:X}\d""#, "D:.c/a D:b D:c D:d"),
            (
                r#"$D = 'x'; $f=Join-Path $d 'a'; rm $f; rm "$d\b" ; rm ($d + '\c'); rm "$($d)\e""#,
                "D:@x/a D:@x/b D:@x/c D:@x/e",
            ),
            (
                "if (Test-Path a) { rm a } else { rm b }\ntry\n{ rm c } catch [X] { rm d }",
                "D:@a D:@b D:@c D:@d",
            ),
            (
                "foreach ($n in 'a', 'b') { rm \"$n.c\" }; @('e') | ForEach-Object { rm $_ }",
                "D:@a.c D:@b.c D:@e",
            ),
            ("function Put($p, $t) { Set-Content $p $t }\nfunction Not { rm x }\nPut a b", "W:@a"),
            ("Set-Location d && rm `\n  a` b; pushd ..; rm c; popd; rm e", "D:@d/a b D:@c D:@d/e"),
            (
                r#"Set-Content "d\$n.env" x; rm $f; & .\x.ps1; . .\y.ps1"#,
                "W:@d/*.env!? D:C:/w+? X:@x.ps1 X:@y.ps1",
            ),
            ("rm 'a", "unparsed"),
        ],
    );
}

#[test]
fn written_text() {
    let command = "$n = 'it''s'; Add-Content f @\"\n$n `$x\n\"@";
    let all = touches_in(command, &setting(None, Dialect::PowerShell)).unwrap();
    assert_eq!((all[0].text.as_deref(), all[0].appends), (Some("it's $x\n"), true));
}

#[test]
fn from_another_shell() {
    check(&[
        (
            r#"powershell.exe -NoProfile -ExecutionPolicy Bypass -Command "Remove-Item 'd\a'""#,
            "D:@d/a",
        ),
        (r#""C:\Program Files\PowerShell\7\pwsh.exe" -c 'sc $env:APPDATA\a x'"#, "W:a"),
        ("pwsh -EncodedCommand cgBtACAAYQA=", "D:@a"),
        (
            r#"cmd //c 'del /f /q d\a "b c" & rd /s e && echo x>>%USERPROFILE%\f 2>nul'"#,
            "D:@d/a D:@b c D:@e+ W:f",
        ),
        (
            r#"cmd.exe /C 'if exist a.c ren d\a.c b.c & copy /y c.c e.c & type f'"#,
            "M:@d/a.c W:@d/b.c R:@c.c W:@e.c R:@f",
        ),
    ]);
    check_as(Dialect::PowerShell, &[("bash -lc 'rm a'; cmd /c del d\\b", "D:@a D:@d/b")]);
}

#[test]
fn a_command_with_no_marker() {
    check_as(
        Dialect::Posix,
        &[
            ("Set-Content a x", "W:@a"),
            (r"echo x > d\a", "W:@d/a"),
            (r"'{}' > $env:USERPROFILE\a", "W:a"),
            ("if ($x) { rm a }", "D:@a"),
            ("rm /c/w/a; for f in b; do rm $f; done 2>nul", "D:@a D:@b"),
            ("F=a; grep x\\.y $F 2>/dev/null; echo 'Remove-Item b' > c", "R:@a W:@c"),
            (r#"powershell -c "rm \$env:X/a""#, "D:a"),
        ],
    );
    check_in(&setting(None, Dialect::Posix), str::to_owned, &[("Remove-Item a", "D:a")]);
    check(&[("Remove-Item a", "")]);
}
