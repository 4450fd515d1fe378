#compdef cldiag
# The choices come from cldiag itself, so they cannot fall behind it.
local choices dashes=${words[(i)--]}

if (( dashes < CURRENT )); then
  shift $dashes words
  (( CURRENT -= dashes ))
  _normal
elif ! choices=$(${~words[1]} __complete "${(@)words[2,CURRENT]}"); then
  _files
elif [[ $choices == *= ]]; then
  compadd -S '' -- ${(f)choices}
else
  compadd -- ${(f)choices}
fi
