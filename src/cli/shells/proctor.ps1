Register-ArgumentCompleter -Native -CommandName proctor -ScriptBlock {
    param($typed, $command, $cursor)
    $before = @($command.CommandElements | Select-Object -Skip 1 |
        Where-Object { $_.Extent.EndOffset -lt $cursor } |
        ForEach-Object { $_.Extent.Text.Trim("'", '"') })
    proctor generate candidates '--' @before $typed.Trim("'", '"') 2>$null | ForEach-Object {
        $plain = [System.Management.Automation.Language.CodeGeneration]::EscapeSingleQuotedStringContent($_)
        $text = if ($_ -match '^[\w./-]+$') { $_ } else { "'$plain'" }
        [System.Management.Automation.CompletionResult]::new($text, $_, 'ParameterValue', $_)
    }
}
