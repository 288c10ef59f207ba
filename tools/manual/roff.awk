# Turns a page of docs/ into a manual page. It knows only the Markdown that those pages use.
#
# Usage: awk -f roff.awk -v name=NAME -v section=N -v summary=TEXT -v version=V PAGE.md

function replace(text, old, new,    done, at) {
    while ((at = index(text, old))) {
        done = done substr(text, 1, at - 1) new
        text = substr(text, at + length(old))
    }
    return done text
}

function literal(text) {
    return "\\&" replace(replace(replace(text, "\\", "\\e"), "-", "\\-"), "'", "\\(aq")
}

function prose(text,    inside) {
    text = replace(text, "\\", "\\e")
    while (match(text, /\*+[^* ][^*]*\*+/)) {
        inside = substr(text, RSTART, RLENGTH)
        text = substr(text, 1, RSTART - 1) "\\fI" replace(inside, "*", "") "\\fR" substr(text, RSTART + RLENGTH)
    }
    return text
}

function unlink(text,    middle) {
    while (match(text, /\[[^][]*\]\([^() ]*\)/)) {
        middle = index(substr(text, RSTART), "](")
        text = substr(text, 1, RSTART - 1) substr(text, RSTART + 1, middle - 2) substr(text, RSTART + RLENGTH)
    }
    return text
}

function inline(text,    parts, count, i, done) {
    count = split(unlink(text), parts, "`")
    for (i = 1; i <= count; i++)
        done = done (i % 2 ? prose(parts[i]) : "\\fB" literal(parts[i]) "\\fR")
    return "\\&" done
}

# The first cell is the tag. Those after the second are named by their columns.
function row(cells, count,    i) {
    print ".TP\n" inline(cells[1])
    for (i = 2; i <= count; i++)
        if (cells[i] ~ /[^ ]/)
            print (count > 2 && i > 2 ? ".br\n" : "") inline((count > 2 ? columns[i] ": " : "") cells[i])
}

BEGIN {
    print ".TH " toupper(name) " " section " \"\" \"Weir " version "\""
    print ".nr HY 0\n.nh\n.ad l\n.SH NAME\n" name " \\- " summary
}

/^ *```/ { print (code = !code) ? ".PP\n.EX" : ".EE\n.nh"; next }
code { print literal($0); next }
/^<!--/ { next }
/^$/ { fresh = 1; rows = 0; next }
/^# / { print ".SH " (section == 1 ? "SYNOPSIS" : "DESCRIPTION"); next }
/^## / { print ".SH " inline(substr($0, 4)); next }
/^### / { print ".SS " inline(substr($0, 5)); next }
/^\|/ {
    line = substr($0, 3, length($0) - 4)
    sub(/ \|$/, " | ", line) # an empty last cell
    if (++rows == 1)
        split(line, columns, / \| /)
    else if (rows > 2)
        row(cells, split(line, cells, / \| /))
    next
}
/^- / { print ".IP \\(bu 2\n" inline(substr($0, 3)); fresh = 0; next }
{
    sub(/^ +/, "")
    print (fresh ? ".PP\n" : "") inline($0)
    fresh = 0
}

END {
    print ".SH SEE ALSO\n.BR weir (1),\n.BR weir\\-pipeline (5),\n.BR weir\\-operators (7),"
    print "and the whole manual in\n.IR share/doc/weir ."
}
