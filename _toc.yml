format: jb-book
root: book/welcome
parts:
  - caption: Start here
    chapters:
      - file: book/tour
  - caption: I. One data set
    chapters:
      - file: book/01-principal-components
      - file: book/02-pca-of-time-series
      - file: book/03-whitening
      - file: book/04-independence
      - file: book/05-ica-at-work
  - caption: II. Two data sets
    chapters:
      - file: book/06-canonical-correlation
      - file: book/07-coactivation
      - file: book/08-cca-as-a-limit
  - caption: III. Many data sets
    chapters:
      - file: book/09-multi-set-model
      - file: book/10-local-maxima
      - file: book/11-correlated-and-coactivated
      - file: book/12-is-the-coupling-real
  - caption: IV. Real data
    chapters:
      - file: book/13-natural-video
      - file: book/14-brain-rhythms
      - file: book/15-your-own-data
  - caption: V. Beyond the paper
    chapters:
      - file: book/16-noise-and-dimension
      - file: book/17-separation-by-time-structure
      - file: book/18-letting-go-of-whiteness
      - file: book/19-the-cocktail-party
      - file: book/20-one-body-five-sensors
      - file: book/where-next
  - caption: Assignments
    chapters:
      - file: book/assignments/1-unmixing
      - file: book/assignments/2-two-views
      - file: book/assignments/3-many-views
      - file: book/assignments/4-a-study
  - caption: Appendices
    chapters:
      - file: book/methods
      - file: book/guide-to-designs
      - file: book/glossary
      - file: book/notation
      - file: book/primer
      - file: book/api
      - file: book/library-internals
      - file: book/claims
      - file: book/benchmarks
      - file: book/data
      - file: book/teachers
      - file: book/references
      - file: book/subject-index
