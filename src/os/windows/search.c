#include "os/windows/search.h"

#include "os/path.h"
#include "os/windows/calls.h"

enum {
    LONGEST_FIRST_LINE = 512,
};

/* The part of PATHEXT that is programs; the rest is documents, such as .js, that would open. */
static const char *const suffixes[] = {".com", ".exe", ".bat", ".cmd"};

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && _stricmp(text + strlen(text) - strlen(end), end) == 0;
}

static const char *name_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash != NULL ? slash + 1 : path;
}

static bool is_file(const char *path)
{
    wchar_t *wide = wide_path(path);
    DWORD attributes = GetFileAttributesW(wide);
    free(wide);
    return attributes != INVALID_FILE_ATTRIBUTES && !(attributes & FILE_ATTRIBUTE_DIRECTORY);
}

/* As Windows will read it: absolute, and without dots and spaces at its end. */
static char *full_path(const char *cwd, const char *folder, const char *name)
{
    char *path = joined(folder, *folder != '\0' ? "/" : "", name, NULL);
    if (cwd != NULL && !has_drive(path) && strspn(path, "/\\") == 0) {
        char *relative = path;
        path = joined(cwd, "/", relative, NULL);
        free(relative);
    }
    wchar_t *wide = wide_path(path);
    DWORD size = GetFullPathNameW(wide, 0, NULL, NULL) + 1;
    wchar_t *full = allocated(calloc(size, sizeof *full));
    GetFullPathNameW(wide, size, full, NULL);
    free(path);
    path = os_path_respell(narrow_text(full, -1));
    free(full);
    free(wide);
    return path;
}

static bool has_program_suffix(const char *path)
{
    for (size_t i = 0; i < ARRAYSIZE(suffixes); i++) {
        if (ends_with(path, suffixes[i]))
            return true;
    }
    return false;
}

static char *find_in(const char *cwd, const char *folder, const char *name, bool takes_scripts)
{
    char *path = full_path(cwd, folder, name);
    for (size_t i = 0; i < ARRAYSIZE(suffixes) && !has_program_suffix(path); i++) {
        char *candidate = joined(path, suffixes[i], NULL);
        if (is_file(candidate)) {
            free(path);
            return candidate;
        }
        free(candidate);
    }
    if ((takes_scripts || has_program_suffix(path)) && is_file(path))
        return path;
    free(path);
    return NULL;
}

static bool is_shell(const char *name)
{
    return _stricmp(name, "bash") == 0 || _stricmp(name, "bash.exe") == 0 ||
           _stricmp(name, "sh") == 0 || _stricmp(name, "sh.exe") == 0;
}

/* What Windows itself calls bash enters WSL, where neither paths nor processes are ours. */
static bool enters_wsl(const char *path)
{
    return ends_with(path, "/System32/bash.exe") || ends_with(path, "/WindowsApps/bash.exe");
}

static char *find_on_path(const char *name, const char *search_path, const char *cwd,
                          bool takes_scripts)
{
    char *found = NULL;
    for (const char *at = search_path; found == NULL && *at != '\0'; at += *at == ';') {
        Text folder = {0};
        for (bool is_quoted = false; *at != '\0' && (is_quoted || *at != ';'); at++) {
            is_quoted ^= *at == '"';
            text_add_bytes(&folder, at, *at != '"');
        }
        found = folder.length > 0 ? find_in(cwd, folder.bytes, name, takes_scripts) : NULL;
        free(folder.bytes);
        if (found != NULL && enters_wsl(found)) {
            free(found);
            found = NULL;
        }
    }
    return found;
}

/* Git for Windows has bash, but puts only git on PATH: from cmd/, or from mingw64/bin/. */
static char *find_beside_git(const char *name, const char *search_path, const char *cwd)
{
    char *git = find_on_path("git", search_path, cwd, false);
    char *found = git != NULL ? find_in(git, "../../bin", name, false) : NULL;
    if (git != NULL && found == NULL)
        found = find_in(git, "../../../bin", name, false);
    free(git);
    return found;
}

/* npm, Gradle and Git ship scripts for Unix under the names of programs, so those come last. */
char *windows_find_program(const char *name, const char *search_path, const char *cwd)
{
    if (strpbrk(name, "/\\:") != NULL)
        return find_in(cwd, "", name, true);
    char *found = find_on_path(name, search_path, cwd, false);
    if (found == NULL && is_shell(name))
        found = find_beside_git(name, search_path, cwd);
    return found != NULL ? found : find_on_path(name, search_path, cwd, true);
}

static bool has_beside(const char *program, const char *library)
{
    char *path = joined(program, "/../", library, NULL);
    bool has = is_file(path);
    free(path);
    return has;
}

/* Git's bin/bash.exe only hands its command line to the real one. */
static ProgramKind kind_of_program(const char *path)
{
    if (ends_with(path, ".bat") || ends_with(path, ".cmd"))
        return PROGRAM_BATCH;
    bool is_msys = has_beside(path, "msys-2.0.dll") || has_beside(path, "cygwin1.dll") ||
                   (is_shell(name_of(path)) && has_beside(path, "../usr/bin/msys-2.0.dll"));
    return is_msys ? PROGRAM_MSYS : PROGRAM_NATIVE;
}

static void read_first_line(const char *path, char line[LONGEST_FIRST_LINE])
{
    FILE *file = NULL;
    if (windows_open_stream(path, "r", &file) != 0 || fgets(line, LONGEST_FIRST_LINE, file) == NULL)
        line[0] = '\0';
    if (file != NULL)
        (void)fclose(file);
}

/* The line names a place on Unix, so only the interpreter's name counts, as it does for git. */
static int find_interpreter(char *line, const char *search_path, const char *cwd, Program *program)
{
    static const char blanks[] = " \t\r\n";
    char *rest = NULL;
    char *word = strtok_s(line, blanks, &rest);
    if (word != NULL && strcmp(name_of(word), "env") == 0) {
        word = strtok_s(NULL, blanks, &rest);
        if (word != NULL && strcmp(word, "-S") == 0)
            word = strtok_s(NULL, blanks, &rest);
    }
    if (word == NULL)
        return ENOEXEC;
    char *script = program->path;
    program->path = windows_find_program(has_drive(word) ? word : name_of(word), search_path, cwd);
    while ((word = strtok_s(NULL, blanks, &rest)) != NULL)
        text_add_bytes(&program->leading, word, strlen(word) + 1);
    text_add_bytes(&program->leading, script, strlen(script) + 1);
    free(script);
    return program->path != NULL ? 0 : ENOENT;
}

int program_find(const char *name, const char *const *env, const char *cwd, Program *program)
{
    const char *search_path = "";
    for (; *env != NULL; env++) {
        if (_strnicmp(*env, "PATH=", strlen("PATH=")) == 0)
            search_path = *env + strlen("PATH=");
    }
    *program = (Program){.path = windows_find_program(name, search_path, cwd)};
    int code = program->path != NULL ? 0 : ENOENT;
    if (code == 0 && !has_program_suffix(program->path)) {
        char line[LONGEST_FIRST_LINE];
        read_first_line(program->path, line);
        const char *after_mark = strncmp(line, "\xEF\xBB\xBF", 3) == 0 ? line + 3 : line;
        if (strncmp(after_mark, "#!", 2) == 0)
            code = find_interpreter(strchr(line, '!') + 1, search_path, cwd, program);
        else if (strncmp(line, "MZ", 2) != 0)
            code = ENOEXEC;
    }
    if (code == 0)
        program->kind = kind_of_program(program->path);
    return code;
}

void program_clear(Program *program)
{
    free(program->path);
    free(program->leading.bytes);
}
